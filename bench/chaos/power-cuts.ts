import { type ChildProcess, spawnSync } from 'node:child_process';
import { rmSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { globSync } from 'tinyglobby';
import { statePaths } from '../../state/paths.js';
import { readIfPresent } from '../../system/files.js';
import { type Shape, Stage } from '../stage.js';
import { LoopDisk } from './loop-disk.js';
import { type Branch, branchOf, isOver } from './trial.js';

/** A cut comes after a pause, or at once after the next of these in the agents' log or the journal. */
export type Moment = { pauseMs: number } | 'landing' | 'review' | 'answer';

export interface PowerTrial extends Branch {
  exitCode: number | null;
  cuts: Moment[];
  /** What git found wrong with the user's repo, after any cut or at the end. */
  damage: string[];
  /** Calls that were made again, though the journal had them as answered before a cut. */
  repeated: string[];
  /** Calls that had printed their answer at a cut, too late for the run to store it. */
  lostInFlight: number;
  /** State files that are empty after a cut that follows the run's end. */
  emptyFiles: string[];
  /** The disk's image, which is kept if `isSound` says no. */
  image: string;
}

const SIGNS = {
  landing: /"type":"landed"/g,
  review: /^start .*execution-reviewer/gm,
  answer: /^end .*executor/gm,
};

export function randomMoment(random: () => number): Moment {
  const signs = ['landing', 'review', 'answer'] as const;
  return signs[Math.floor(random() * 6)] ?? { pauseMs: Math.round(random() * 9000) };
}

async function journalOf({ stateDir }: Stage): Promise<string> {
  return (await readIfPresent(statePaths(stateDir).events)) ?? '';
}

async function until(moment: Moment, stage: Stage, child: ChildProcess): Promise<void> {
  if (typeof moment === 'object') return sleep(moment.pauseMs);
  const seen = async (): Promise<number> =>
    `${stage.log().join('\n')}\n${await journalOf(stage)}`.match(SIGNS[moment])?.length ?? 0;
  for (const before = await seen(); (await seen()) === before && !isOver(child); ) await sleep(5);
}

/** The calls that the journal has as answered, as the agents' log names them. */
async function answeredCalls(stage: Stage): Promise<string[]> {
  const lines = (await journalOf(stage)).split('\n').slice(0, -1);
  const answered = lines.filter((line) => line.includes('"outcome":"answered"'));
  const calls = answered
    .map((line) => JSON.parse(line))
    .map(({ iteration, team, role }) => `${iteration}/${team ?? 'audit'}/${role}`);
  // The log also numbers the attempts. A role's earliest ones are those that have been answered.
  const ends = [...new Set(stage.log())].filter((line) => line.startsWith('end '));
  return [...new Set(calls)].flatMap((call) =>
    ends
      .filter((line) => line.startsWith(`end ${call}/`))
      .slice(0, calls.filter((each) => each === call).length)
      .map((line) => line.slice('end '.length)),
  );
}

function damageIn({ repo }: Stage): string[] {
  return [
    ['fsck', '--full', '--no-dangling'],
    ['log', '--all'],
  ].flatMap((args) => {
    const { status, stderr } = spawnSync('git', args, { cwd: repo, encoding: 'utf8' });
    return status === 0 && stderr === '' ? [] : [`git ${args[0]}: ${stderr.trim()}`];
  });
}

/** One whole run on a disk of its own, with a power cut at each moment, and one after its end. */
export async function powerTrial(
  shape: Shape,
  moments: Moment[],
  isSound: (trial: Omit<PowerTrial, 'image'>) => boolean = () => true,
): Promise<PowerTrial> {
  const disk = new LoopDisk();
  const stage = new Stage({ ...shape, disk: disk.path });
  const start = (): ChildProcess => stage.run('--mode', 'until-converged');
  const cuts: Moment[] = [];
  const damage: string[] = [];
  const finished: { calls: string[]; linesBefore: number }[] = [];
  let sound = false;
  disk.sync();

  let child = start();
  try {
    for (const moment of moments) {
      await until(moment, stage, child);
      if (isOver(child)) break;
      const calls = await disk.cutPower(child.pid as number, () => answeredCalls(stage));
      finished.push({ calls, linesBefore: stage.log().length });
      cuts.push(moment);
      damage.push(...damageIn(stage));
      child = start();
    }
    while (!isOver(child)) await sleep(20);
    await disk.cutPower(null, async () => {});

    const log = stage.log();
    const repeated = finished.flatMap(({ calls, linesBefore }) =>
      calls.filter((call) => log.includes(`start ${call}`, linesBefore)),
    );
    const ends = log.filter((line) => line.startsWith('end'));
    const files = globSync('**/*.{json,jsonl,md,html}', { cwd: stage.stateDir, absolute: true });
    const trial = {
      ...(await branchOf(stage)),
      ...{ exitCode: child.exitCode, cuts, repeated },
      damage: [...damage, ...damageIn(stage)],
      lostInFlight: ends.length - new Set(ends).size,
      emptyFiles: files.filter((file) => statSync(file).size === 0),
    };
    sound = isSound(trial);
    return { ...trial, image: disk.image };
  } finally {
    child.kill('SIGKILL');
    await disk.close(!sound);
    if (sound) rmSync(stage.folder, { recursive: true });
  }
}
