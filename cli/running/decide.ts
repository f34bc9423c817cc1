import type { Command } from 'commander';
import { NotShown, planDecision, type Word } from '../../client/decision.js';
import { resumeArgs } from '../../client/detach.js';
import { sendOrder } from '../../client/orders.js';
import { type RunOptions, requireView, runCommand, stateDirOf } from '../input/state-dir.js';
import { say } from '../terminal.js';
import { attend, conclude } from './attend.js';
import { detach } from './detach.js';
import { addQuietOptions, addStartOptions, type StartFlags } from './start.js';

export type DecisionFlags = StartFlags & RunOptions;

/** Adds a command that decides at a checkpoint. */
export function decisionCommand(
  program: Command,
  name: string,
  description: string,
  example: string,
): Command {
  const command = runCommand(program, name, description, example);
  command.argument('[hash]', 'what you decide on (default: what was last shown)');
  return addQuietOptions(addStartOptions(command));
}

export async function decide(word: Word, flags: DecisionFlags): Promise<void> {
  const stateDir = await stateDirOf(flags);
  try {
    const { config, intent } = await planDecision(stateDir, word);
    if (!flags.detach) return await attend(config, flags, intent);

    for (const order of intent.orders ?? [])
      await sendOrder(stateDir, order, { ...flags, say, source: 'cli' });
    await detach(stateDir, resumeArgs({}), flags);
  } catch (error) {
    if (!(error instanceof NotShown)) throw error;
    await conclude(stateDir, await requireView(stateDir), flags.json);
    say(`cih: ${error.message}`);
  }
}
