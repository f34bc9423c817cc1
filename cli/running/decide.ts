import type { Command } from 'commander';
import { type DecisionInput, NotShown, planDecision } from '../../client/decision.js';
import { requireView, runCommand, type StateDirFlags } from '../input/state-dir.js';
import { say } from '../terminal.js';
import { ticketRunFor } from '../ticket/find-run.js';
import { printResultAndExitStatus } from './foreground.js';
import { addQuietOptions, addStartOptions, carryOut, type StartFlags } from './start.js';

export type DecisionFlags = StartFlags & StateDirFlags;

/** Adds a command that decides at a checkpoint. */
export function decisionCommand(...args: Parameters<typeof runCommand>): Command {
  const command = runCommand(...args);
  command.argument('[hash]', 'what you decide on (default: what was last shown)');
  return addQuietOptions(addStartOptions(command));
}

export async function decide(input: DecisionInput, flags: DecisionFlags): Promise<void> {
  const stateDir = await ticketRunFor(input.hash, flags);
  try {
    await carryOut(await planDecision(stateDir, input), flags);
  } catch (error) {
    if (!(error instanceof NotShown)) throw error;
    await printResultAndExitStatus(stateDir, await requireView(stateDir), flags.json);
    say(`cih: ${error.message}`);
  }
}
