// Kills parts of whole runs, and cuts their power, at seeded moments:
// npx tsx bench/chaos.ts [KILLS] [SEED] [POWER CUTS]
import { isDeepStrictEqual } from 'node:util';
import { LoopDisk } from './chaos/loop-disk.js';
import { type PowerTrial, powerTrial, randomMoment } from './chaos/power-cuts.js';
import { discard, seeded, type Trial, trial } from './chaos/trial.js';

const [kills = 50, seed = 1, cuts = 20] = process.argv.slice(2).map(Number);
const shape = { teams: 3, rounds: 2, callSeconds: 0.5 };
const chaos = { random: seeded(seed), mostKills: 12, longestPauseMs: 3000 };
const CUTS_IN_A_RUN = 4;

const calm = await trial(shape, { ...chaos, mostKills: 0 });
if (calm.exitCode !== 0) throw new Error(`the undisturbed run failed; see ${calm.folder}`);
discard(calm);

function faultsOf(run: Trial | Omit<PowerTrial, 'image'>): string[] {
  return [
    run.exitCode !== 0 && `exit status ${run.exitCode}`,
    run.tree !== calm.tree && 'other files on the branch',
    !isDeepStrictEqual(run.subjects, calm.subjects) && 'other commits on the branch',
    run.repeated.length > 0 && `repeated ${run.repeated.join(', ')}`,
    ...('survivors' in run
      ? [run.survivors > 0 && `${run.survivors} old processes ran on`]
      : [...run.damage, ...run.emptyFiles.map((file) => `${file} is empty`)]),
  ].filter((fault) => fault !== false);
}

function verdictOn(run: Trial | PowerTrial): string {
  const faults = faultsOf(run);
  if (faults.length === 0) return 'as undisturbed';
  process.exitCode = 1;
  return `${faults.join('; ')}; see ${'folder' in run ? run.folder : run.image}`;
}

function soundShare(runs: (Trial | PowerTrial)[]): string {
  const sound = runs.filter((run) => faultsOf(run).length === 0);
  return `${sound.length} of ${runs.length} runs as undisturbed`;
}

async function killRuns(): Promise<void> {
  const runs: Trial[] = [];
  while (runs.flatMap((run) => run.kills).length < kills) {
    const run = await trial(shape, chaos);
    runs.push(run);
    console.log(`run ${runs.length}: ${verdictOn(run)} (killed ${run.kills.join(', ')})`);
    if (faultsOf(run).length === 0) discard(run);
  }

  const all = runs.flatMap((run) => run.kills);
  const tally = [...new Set(all)].map((kind) => `${all.filter((k) => k === kind).length} ${kind}`);
  const seconds = runs.flatMap((run) => run.recoveries).sort((a, b) => a - b);
  console.log(`${all.length} kills (${tally.join(', ')}); ${soundShare(runs)}`);
  console.log(
    `back at work: median ${seconds[seconds.length >> 1]?.toFixed(1)} s, slowest ${seconds.at(-1)?.toFixed(1)} s`,
  );
}

async function cutRuns(): Promise<void> {
  const random = seeded(seed);
  const runs: PowerTrial[] = [];
  while (runs.flatMap((run) => run.cuts).length < cuts) {
    const moments = Array.from({ length: CUTS_IN_A_RUN }, () => randomMoment(random));
    const run = await powerTrial(shape, moments, (each) => faultsOf(each).length === 0);
    runs.push(run);
    const when = run.cuts.map((cut) => (typeof cut === 'object' ? `${cut.pauseMs} ms` : cut));
    console.log(`run ${runs.length}: ${verdictOn(run)} (cut after ${when.join(', ')})`);
  }

  const all = runs.flatMap((run) => run.cuts);
  const inFlight = runs.reduce((sum, run) => sum + run.lostInFlight, 0);
  console.log(`${all.length} power cuts, and one after each run's end; ${soundShare(runs)}`);
  console.log(`answers that a cut caught before they were stored: ${inFlight}`);
}

if (kills > 0) await killRuns();
if (cuts > 0 && LoopDisk.isAvailable()) await cutRuns();
else if (cuts > 0) console.log('No power cuts were made: they need Linux, root and a loop device.');
