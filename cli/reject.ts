import type { Command } from 'commander';
import { type DecisionFlags, decide, decisionCommand } from './running/decide.js';

export function register(command: Command): void {
  const description = "Send a ticket's plan or change back, and have it made again.";
  decisionCommand(command, description, 'cih reject --feedback "Keep the old API"')
    .requiredOption('--feedback <text>', 'what should be different')
    .action((hash: string | undefined, flags: DecisionFlags & { feedback: string }) =>
      decide({ type: 'reject', hash, feedback: flags.feedback }, flags),
    );
}
