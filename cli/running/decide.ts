import { stat } from 'node:fs/promises';
import type { Command } from 'commander';
import { type DecisionInput, NotShown, planDecision } from '../../client/decision.js';
import { runsOf } from '../../client/runs.js';
import { shellWord } from '../../rules/text.js';
import { jobOf } from '../../schemas/job-of.js';
import { readView } from '../../state/journal.js';
import { statePaths } from '../../state/paths.js';
import { say } from '../../system/terminal.js';
import { oneLine } from '../../system/text.js';
import {
  candidateTargets,
  requireView,
  runCommand,
  type StateDirFlags,
  stateDirOf,
} from '../input/state-dir.js';
import { printResultAndExitStatus } from './foreground.js';
import { addQuietOptions, addStartOptions, carryOut, type StartFlags } from './start.js';

export type DecisionFlags = StartFlags & StateDirFlags;

/** Sets up a command that decides at a checkpoint. */
export function decisionCommand(...args: Parameters<typeof runCommand>): Command {
  const command = runCommand(...args);
  command.argument('[hash]', 'what you decide on (default: what was last shown)');
  return addQuietOptions(addStartOptions(command));
}

/** The state folders of the ticket runs nearby, the one last shown or started first. */
async function ticketRuns(flags: StateDirFlags): Promise<string[]> {
  const runs = [];
  for await (const targets of candidateTargets(flags)) {
    for (const target of targets) {
      for await (const { stateDir, identity } of runsOf(target)) {
        if (!identity?.config || jobOf(identity.config) !== 'ticket') continue;
        const paths = statePaths(stateDir);
        const { mtimeMs } = await stat(paths.shown).catch(() => stat(paths.identity));
        runs.push({ stateDir, mtimeMs });
      }
    }
  }
  return runs.sort((a, b) => b.mtimeMs - a.mtimeMs).map(({ stateDir }) => stateDir);
}

/** Several tickets may wait in one repo. A hash names its run, and no hash the one seen last. */
async function ticketRunFor(hash: string | undefined, flags: StateDirFlags): Promise<string> {
  if (flags.stateDir !== undefined) return stateDirOf(flags);
  const runs = await ticketRuns(flags);

  const waiting = [];
  for (const stateDir of runs) {
    const view = await readView(stateDir);
    if (view?.job !== 'ticket' || !view.wait?.hash) continue;
    if (view.wait.hash === hash) return stateDir;
    waiting.push({ stateDir, title: oneLine(view.config.ticket.title, 80) });
  }

  const chosen = runs[0] ?? (await stateDirOf(flags));
  for (const { stateDir, title } of waiting.filter((run) => run.stateDir !== chosen))
    say(`Another ticket waits, "${title}": cih status --state-dir ${shellWord(stateDir)}`);
  return chosen;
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
