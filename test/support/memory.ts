import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../system/paths.js';
import { commit } from './repo.js';

interface Parts {
  domain?: string;
  category?: string;
  title?: string;
  problem?: string;
  files?: string[];
}

/** A valid entry about an issue of acme/shop, as a person would write it. */
export function entryText(number: number, parts: Parts = {}) {
  const { domain = 'billing', category = 'bug', title = 'Totals are off', files = [] } = parts;
  return `---
id: shop-${number}
category: ${category}
domain: ${domain}
issueNumber: ${number}
issueUrl: https://github.com/acme/shop/issues/${number}
title: ${title}
lastUpdated: 2025-03-01
summary: Settled at last: see #${number}
services:
  - api
techStack: [python]
---

## Problem

${parts.problem ?? 'It went wrong.'}

## Root Cause

A slip.

## Solution

Fixed.

## Related Files

${files.map((file) => `* \`${file}\` (changed)`).join('\n')}
`;
}

/** Commits the example's promoted memory to a repo. */
export function withMemory(repo: string) {
  cpSync(packageFile('examples/ticket/project/agent-memory'), join(repo, 'agent-memory'), {
    recursive: true,
  });
  commit(repo, {});
}
