import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scriptedRun } from './scripted-run.js';

export const TICKET = `---
title: Reminders go out at the wrong hour
type: bug
priority: high
domain: reminders
---
They should follow the patient's clock.
`;

export const research = (plan: string) => ({ answer: { findings: 'See src/hour.ts:1.', plan } });

export function ticketStage(script: object, files?: Record<string, string>) {
  const staged = scriptedRun(script, files);
  const ticket = join(staged.folder, 'ticket.md');
  writeFileSync(ticket, TICKET);
  const flags = ['--target-repo', staged.repo, '--agent-command', staged.agentCommand];
  return { ...staged, ticket, flags };
}
