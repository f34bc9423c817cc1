import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cih } from '../../support/cih.js';
import { entryText } from '../../support/memory.js';
import { scratch, writeFiles } from '../../support/scratch.js';

test('only valid drafts are promoted, over nothing, and only then do they rank', async () => {
  const cwd = scratch();
  const kept = entryText(1);
  writeFiles(cwd, {
    '.cih/profile.yaml': 'domains: [billing, login]\n',
    'ticket.md':
      '---\ntitle: Sessions expire\ntype: bug\npriority: low\ndomain: login\n---\nSee `auth/keep.py`.\n',
  });
  writeFiles(join(cwd, 'agent-memory'), {
    'domains/billing/issues/README.md': 'No entry.',
    'domains/billing/issues/1-totals.md': kept,
    'domains/billing/issues/6-taken.md': entryText(60, { domain: 'login' }),
    '_pending/billing/1-again.md': entryText(1, { problem: 'Said anew.' }),
    '_pending/billing/2-moved.md': entryText(2, {
      domain: 'login',
      title: 'Session lost',
      files: ['auth/keep.py'],
    }),
    '_pending/billing/3-bad.md': entryText(3, { category: 'chore' }).replace(
      '## Solution',
      '## Fix',
    ),
    '_pending/billing/4-astray.md': entryText(4, { domain: '../zoo', category: 'none' }).replace(
      '03-01',
      '02-30',
    ),
    '_pending/billing/6-taken.md': entryText(6),
  });
  const memory = (...args: string[]) =>
    cih(['memory', ...args], { cwd, env: { XDG_CACHE_HOME: join(cwd, 'cache') } });

  const checked = await memory('validate');
  expect(checked.status).toBe(2);
  for (const problem of [
    /3-bad.md:3: category must be one of bug, feature, improvement/,
    /3-bad.md:\d+: the section "## Solution" is missing/,
    /4-astray.md:4: domain must be one of billing, login/,
    /4-astray.md:8: lastUpdated must be a date/,
    /1-again.md:2: domains\/billing\/issues\/1-totals.md is about the same issue/,
    /issues\/6-taken.md:4: .* belongs in domains\/login\/issues/,
    /issues\/6-taken.md:5: the file's name must start with the issueNumber, 60-/,
    /7 files checked, 5 with problems/,
  ]) {
    expect(checked.stdout).toMatch(problem);
  }

  const promoted = await memory('promote', '--all', '--json');
  expect(promoted.status).toBe(1);
  expect(promoted.json.promoted).toMatchObject([
    { to: join(cwd, 'agent-memory/domains/login/issues/2-moved.md') },
  ]);
  expect(promoted.stdout).toMatch(/6-taken.md exists/);
  expect(readdirSync(join(cwd, 'agent-memory/_pending/billing'))).toHaveLength(4);
  expect(readFileSync(join(cwd, 'agent-memory/domains/billing/issues/1-totals.md'), 'utf8')).toBe(
    kept,
  );

  const [best, ...rest] = (await memory('search', '--ticket', 'ticket.md', '--json')).json.results;
  expect(best.id).toBe('shop-2');
  expect(best.reasons).toEqual([
    'domain: login',
    'files: auth/keep.py',
    expect.stringMatching(/^text: sessions/),
  ]);
  expect(rest).toMatchObject([{ id: 'shop-60' }]);
});

test('a draft of an unknown domain is not promoted in bulk', async () => {
  const cwd = scratch();
  writeFiles(join(cwd, 'agent-memory/_pending'), {
    'unknown/1-lost.md': entryText(1, { domain: 'unknown' }),
    'unknown/2-placed.md': entryText(2),
  });
  const env = { XDG_CACHE_HOME: join(cwd, 'cache') };

  const { stdout } = await cih(['memory', 'promote', '--all'], { cwd, env });

  expect(stdout).toMatch(
    /^Promoted .*billing.*2-placed.md\nLeft .*1-lost.md: its domain is unknown/,
  );
  expect(readdirSync(join(cwd, 'agent-memory/domains'))).toEqual(['billing']);
});
