import type { Command } from 'commander';
import {
  type DecisionInput,
  NotShown,
  planDecision,
  type TicketRun,
  ticketRunsOf,
} from '../../client/decision.js';
import { canDetach, resumeArgs } from '../../client/detach.js';
import { sendOrder } from '../../client/orders.js';
import { shellWord } from '../../rules/text.js';
import { readView } from '../../state/journal.js';
import { oneLine } from '../../system/text.js';
import {
  requireView,
  runCommand,
  type StateDirFlags,
  stateDirOf,
  targetsMeant,
} from '../input/state-dir.js';
import { say } from '../terminal.js';
import { detach } from './detach.js';
import { printResultAndExitStatus, runInForeground } from './foreground.js';
import { addQuietOptions, addStartOptions, type StartFlags } from './start.js';

export type DecisionFlags = StartFlags & StateDirFlags;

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

/** Several tickets may wait in one repo. A hash names its run, and no hash the one seen last. */
async function runMeant({ hash }: DecisionInput, flags: StateDirFlags): Promise<string> {
  if (flags.stateDir !== undefined) return stateDirOf(flags);
  const runs: TicketRun[] = [];
  for await (const targets of targetsMeant(flags)) {
    for (const target of targets) runs.push(...(await ticketRunsOf(target)));
  }
  runs.sort((a, b) => b.seenMs - a.seenMs);

  const waiting = [];
  for (const { stateDir } of runs) {
    const view = await readView(stateDir);
    if (view?.job !== 'ticket' || !view.wait?.hash) continue;
    if (view.wait.hash === hash) return stateDir;
    waiting.push({ stateDir, title: oneLine(view.config.ticket.title, 80) });
  }

  const meant = runs[0]?.stateDir ?? (await stateDirOf(flags));
  for (const { stateDir, title } of waiting.filter((run) => run.stateDir !== meant))
    say(`Another ticket waits, "${title}": cih status --state-dir ${shellWord(stateDir)}`);
  return meant;
}

export async function decide(word: DecisionInput, flags: DecisionFlags): Promise<void> {
  const stateDir = await runMeant(word, flags);
  try {
    const { config, intent } = await planDecision(stateDir, word);
    if (!flags.detach || !(await canDetach(stateDir)))
      return await runInForeground(config, flags, intent);

    for (const order of intent.orders ?? [])
      await sendOrder(stateDir, order, { ...flags, say, source: 'cli' });
    await detach(stateDir, resumeArgs({}), flags);
  } catch (error) {
    if (!(error instanceof NotShown)) throw error;
    await printResultAndExitStatus(stateDir, await requireView(stateDir), flags.json);
    say(`cih: ${error.message}`);
  }
}
