import { median } from '../timing.js';
import type { OriginalRun } from './original.js';
import {
  type Iteration,
  runIteration,
  timeCommands,
  timeSetUp,
  timeStart,
  timeSyncing,
} from './runs.js';

export interface Row {
  work: string;
  goal: string;
  measured: string;
  /** Null if there was nothing to compare with. */
  met: boolean | null;
}

export interface Conditions {
  callSeconds: number;
  files: number;
  repeats: number;
  earlier?: { commit: string; folder: string };
}

/** Audit, plan, review of the plan, execution, review of the change. */
const CALLS_IN_A_ROW = 5;

const GOALS = { 4: { path: 1.2, faster: 3.5 }, 16: { path: 1.6, faster: 10 } };

export type Teams = keyof typeof GOALS;

function under(work: string, limit: number, took: number): Row {
  return { work, goal: `under ${limit} s`, measured: `${took.toFixed(2)} s`, met: took < limit };
}

function iterationRows(teams: Teams, run: Iteration, { callSeconds }: Conditions): Row[] {
  const paths = run.seconds / (CALLS_IN_A_ROW * callSeconds);
  const suites = (run.wholeSuiteRuns - 1) / teams;
  const rows: Row[] = [
    {
      work: `one iteration, ${teams} teams, calls of ${callSeconds} s`,
      goal: `at most ${GOALS[teams].path} critical paths`,
      measured: `${run.seconds.toFixed(1)} s, ${paths.toFixed(2)} critical paths`,
      met: paths <= GOALS[teams].path,
    },
    {
      work: `full-suite runs for each landed change, ${teams} teams`,
      goal: 'at most 2, plus one baseline',
      measured: `${suites.toFixed(2)}; ${run.wholeSuiteRuns} in all`,
      met: suites <= 2,
    },
  ];
  const memory = {
    work: 'memory with 16 teams, server included',
    goal: 'under 700 MB',
    measured: `${run.megabytes.toFixed(0)} MB`,
    met: Number.isNaN(run.megabytes) ? null : run.megabytes < 700,
  };
  return teams === 16 ? [...rows, memory] : rows;
}

export function comparison(teams: Teams, ours: Iteration, theirs: OriginalRun | null): Row {
  const work = `${teams} teams, beside the original`;
  const goal = `${GOALS[teams].faster} times faster`;
  if (!theirs) return { work, goal, measured: 'needs --original', met: null };

  const times = theirs.seconds / ours.seconds;
  const counts = `${theirs.calls} calls and ${theirs.pytestRuns} pytest runs`;
  const measured = `${times.toFixed(2)} times; it takes ${theirs.seconds.toFixed(1)} s, for ${counts}`;
  return { work, goal, measured, met: times >= GOALS[teams].faster };
}

function summarize(runs: Iteration[]): Iteration {
  console.error(`  seconds: ${runs.map(({ seconds }) => seconds.toFixed(1)).join(', ')}`);
  const of = (key: keyof Iteration): number[] => runs.map((run) => run[key]);
  return {
    seconds: median(of('seconds')),
    pytestStarts: median(of('pytestStarts')),
    gitStarts: median(of('gitStarts')),
    wholeSuiteRuns: Math.max(...of('wholeSuiteRuns')),
    megabytes: Math.max(...of('megabytes')),
  };
}

function besideEarlier(
  teams: Teams,
  ours: Iteration,
  theirs: Iteration,
  conditions: Conditions,
): Row {
  const paths = ({ seconds }: Iteration): string =>
    (seconds / (CALLS_IN_A_ROW * conditions.callSeconds)).toFixed(2);
  const measured = [
    `${paths(ours)} critical paths against ${paths(theirs)}`,
    `${ours.pytestStarts} starts of pytest against ${theirs.pytestStarts}`,
    `${ours.gitStarts} of git against ${theirs.gitStarts}`,
  ].join('; ');
  const work = `${teams} teams, beside ${conditions.earlier?.commit}`;
  return { work, goal: 'faster', measured, met: ours.seconds < theirs.seconds };
}

/** By turns with the earlier build, if there is one, so that both meet the same load. */
export async function iteration(teams: Teams, conditions: Conditions) {
  const { callSeconds, earlier, repeats } = conditions;
  const ours: Iteration[] = [];
  const theirs: Iteration[] = [];
  while (ours.length < repeats) {
    ours.push(await runIteration(teams, callSeconds));
    if (earlier) theirs.push(await runIteration(teams, callSeconds, earlier.folder));
  }
  const run = summarize(ours);
  const beside = earlier ? [besideEarlier(teams, run, summarize(theirs), conditions)] : [];
  return { run, rows: [...iterationRows(teams, run, conditions), ...beside] };
}

export async function start(): Promise<Row[]> {
  return [under('command start to first agent call', 3, await timeStart())];
}

export async function commands(): Promise<Row[]> {
  const { help, status } = await timeCommands();
  return [under('`cih --help`', 0.3, help), under('`cih status`', 0.5, status)];
}

export async function setUp({ files }: Conditions): Promise<Row[]> {
  const { team, plain } = await timeSetUp(files);
  return [
    {
      work: `a team's set-up, ${files.toLocaleString('en')} files`,
      goal: 'at most 1.5 plain checkouts',
      measured: `${(team / plain).toFixed(2)}; ${team.toFixed(2)} s against ${plain.toFixed(2)} s`,
      met: team <= 1.5 * plain,
    },
  ];
}

export async function syncing(): Promise<Row[]> {
  const row = {
    work: 'syncing to disk, 4 teams, instant calls',
    goal: 'at most 1.2 times a RAM disk',
  };
  const times = await timeSyncing();
  if (!times) return [{ ...row, measured: 'needs /dev/shm', met: null }];

  const { onDisk, inMemory } = times;
  const measured = `${(onDisk / inMemory).toFixed(2)}; ${onDisk.toFixed(1)} s against ${inMemory.toFixed(1)} s`;
  return [{ ...row, measured, met: onDisk <= 1.2 * inMemory }];
}

export function table(rows: Row[]): string {
  const lines = rows.map(({ work, goal, measured, met }) => {
    const result = met === null ? 'not measured' : met ? 'met' : '**missed**';
    return `| ${work} | ${goal} | ${measured} | ${result} |`;
  });
  return ['| work | goal | measured | result |', '|---|---|---|---|', ...lines].join('\n');
}
