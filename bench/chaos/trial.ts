import type { ChildProcess } from 'node:child_process';
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { signalProcess } from '../../activities/process/tree.js';
import { readView } from '../../state/journal.js';
import { lockHolder } from '../../state/lock.js';
import { statePaths } from '../../state/paths.js';
import { identify, type ProcessIdentity, runsHere } from '../../system/process-identity.js';
import { type Shape, Stage } from '../stage.js';
import { processesUnder } from './processes.js';

/** Which of the run's own descendants each kind of kill takes, and whether it takes the command. */
const VICTIMS = {
  command: { pattern: /$^/, command: true },
  everything: { pattern: /./, command: true },
  server: { pattern: /start-dev/, command: false },
  agents: { pattern: /agent\.py/, command: false },
  tests: { pattern: /pytest/, command: false },
};
export type Victim = keyof typeof VICTIMS;

export interface Branch {
  tree: string;
  subjects: string[];
}

export interface Trial extends Branch {
  exitCode: number | null;
  kills: Victim[];
  /** Calls that started again after they had printed their answer. */
  repeated: string[];
  /** Processes from before a kill of the command that still ran once the next was at work. */
  survivors: number;
  /** For each kill, the seconds until an agent or a suite next started, or the run ended. */
  recoveries: number[];
  folder: string;
}

export interface Chaos {
  random: () => number;
  mostKills: number;
  /** A kill comes up to this long after the run is back at work. */
  longestPauseMs: number;
}

export const isOver = (child: ChildProcess): boolean =>
  child.exitCode !== null || child.signalCode !== null;

function repeatedCalls(log: string[]): string[] {
  const ended = (line: string, before: number): boolean =>
    log.slice(0, before).includes(line.replace('start', 'end'));
  return log.filter((line, index) => line.startsWith('start') && ended(line, index));
}

/** Null if there was nothing of that kind to kill. Else the processes that should now end. */
function kill(child: ChildProcess, victim: Victim): ProcessIdentity[] | null {
  const { pattern, command } = VICTIMS[victim];
  const processes = processesUnder(child.pid as number);
  const doomed = processes.flatMap(({ pid }) => identify(pid) ?? []);
  const hit = processes.filter((member) => pattern.test(member.command));
  if (!command && hit.length === 0) return null;

  if (command) child.kill('SIGKILL');
  for (const { pid } of hit) signalProcess(pid, 'SIGKILL');
  return command ? doomed : [];
}

/** One whole run, in which `cih run` is given again whenever it has been killed. */
export async function trial(
  shape: Shape,
  { random, mostKills, longestPauseMs }: Chaos,
): Promise<Trial> {
  const stage = new Stage(shape);
  const start = (): ChildProcess => stage.run('--mode', 'until-converged');
  const starts = (): number => stage.log().filter((line) => !line.startsWith('end')).length;
  const { owner } = statePaths(stage.stateDir);
  const kinds = Object.keys(VICTIMS) as Victim[];
  const kills: Victim[] = [];
  const recoveries: number[] = [];
  let survivors = 0;

  let child = start();
  while (kills.length < mostKills && !isOver(child)) {
    await sleep(random() * longestPauseMs);
    const victim = kinds[Math.floor(random() * kinds.length)] as Victim;
    let doomed = isOver(child) ? null : kill(child, victim);
    for (let tries = 0; !doomed && !isOver(child) && tries < 30; tries++) {
      doomed = await sleep(100).then(() => (isOver(child) ? null : kill(child, victim)));
    }
    if (!doomed) continue;

    kills.push(victim);
    const killedAt = performance.now();
    if (VICTIMS[victim].command) child = start();
    await sleep(200);
    // Until the new command holds the folder, a line in the log may still be the old agents'.
    while (!isOver(child) && (await lockHolder(owner))?.pid !== child.pid) await sleep(25);
    for (const before = starts(); starts() === before && !isOver(child); ) await sleep(25);
    recoveries.push((performance.now() - killedAt) / 1000);
    survivors += doomed.filter(runsHere).length;
  }
  while (!isOver(child)) await sleep(100);

  return {
    ...(await branchOf(stage)),
    exitCode: child.exitCode,
    repeated: repeatedCalls(stage.log()),
    ...{ kills, survivors, recoveries, folder: stage.folder },
  };
}

export async function branchOf(stage: Stage): Promise<Branch> {
  const view = await readView(stage.stateDir);
  const branch = view?.job === 'improve' ? view.branch : '';
  const landed = stage.git('branch', '--list', branch) === '' ? 'main' : branch;
  return {
    tree: stage.git('rev-parse', `${landed}^{tree}`),
    subjects: stage.git('log', '--format=%s', `main..${landed}`).split('\n').sort(),
  };
}

export function discard({ folder }: Trial): void {
  rmSync(folder, { recursive: true, force: true });
}

/** A seeded generator of numbers from 0 to 1. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}
