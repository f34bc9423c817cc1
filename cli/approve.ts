import type { Command } from 'commander';
import { type DecisionFlags, decide, decisionCommand } from './running/decide.js';

export function register(command: Command): void {
  const description =
    "Approve the plan or the change that a ticket's run waits at, and continue the run.";
  decisionCommand(command, description, 'cih approve').action(
    (hash: string | undefined, flags: DecisionFlags) => decide({ type: 'approve', hash }, flags),
  );
}
