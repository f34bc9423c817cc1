// What the map of areas costs on a large repo: npx tsx bench/areas.ts [FILES]
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { JournalFollower } from '../client/follow.js';
import { withHistory } from '../client/history.js';
import { areaCountOf } from '../views/improve/areas.js';
import { processesUnder } from './chaos/processes.js';
import { peakMegabytes } from './speed/runs.js';
import { logged, ONE_ITERATION, succeeds } from './speed/setting.js';
import { Stage } from './stage.js';
import { seconds } from './timing.js';

const [LARGE = 50_000] = process.argv.slice(2).map(Number);
const SMALL = 500;

/** Python modules of 100 lines, fifty to a package. */
function writeModules(repo: string, count: number): void {
  for (let n = 0; n < count; n++) {
    const folder = join(repo, 'app', `p${Math.floor(n / 50)}`);
    if (n % 50 === 0) mkdirSync(folder, { recursive: true });
    const one = (_: unknown, at: number): string => `def f${at}(x):\n    return x + ${n}\n\n\n`;
    writeFileSync(join(folder, `m${n}.py`), Array.from({ length: 25 }, one).join(''));
  }
}

/** One iteration that lands one change, so the map is made twice. */
async function measure(
  files: number,
): Promise<{ map: number; megabytes: number; history: number }> {
  const shape = { teams: 1, rounds: 1, callSeconds: 0, flawless: true };
  const stage = new Stage(shape, (repo) => writeModules(repo, files));
  stage.git('repack', '-adq');
  const plain = await seconds(() => stage.git('archive', '--output=/dev/null', 'HEAD'));

  const run = stage.run(...ONE_ITERATION, '--max-teams-per-iteration', '1');
  await logged(stage, run, /^start /);
  const server = processesUnder(run.pid ?? 0).find(({ command }) => command.includes('start-dev'));
  let peaks = [Number.NaN, Number.NaN];
  const sampler = setInterval(() => {
    peaks = [run.pid, server?.pid].map((pid, at) => peakMegabytes(pid) ?? peaks[at] ?? Number.NaN);
  }, 200);
  await succeeds(run).finally(() => clearInterval(sampler));

  const times = new Map<string, number>();
  const view = await new JournalFollower(stage.stateDir, ({ type, at }) => {
    times.set(type, Date.parse(at) / 1000);
  }).poll();
  const map = (times.get('areas_chosen') ?? Number.NaN) - (times.get('iteration_started') ?? 0);
  const history = await withHistory(stage.stateDir, {}, async (client, workflowId) => {
    const { historySize = Number.NaN } = await client.workflow.getHandle(workflowId).describe();
    return historySize / 1024;
  });
  rmSync(stage.folder, { recursive: true, force: true });

  const megabytes = peaks.reduce((sum, peak) => sum + peak);
  const areas = view?.job === 'improve' ? areaCountOf(view)?.total : 0;
  console.log(
    `${files} files, ${areas} areas: the map and its signals take ${map.toFixed(1)} s, or ${(map / plain).toFixed(1)} times git archive; ${megabytes.toFixed(0)} MB with the server; ${history.toFixed(0)} KB of history`,
  );
  return { map, megabytes, history };
}

const small = await measure(SMALL);
const large = await measure(LARGE);
const growth = large.history / small.history;
console.log(`history: ${growth.toFixed(2)} times as large`);
if (!(large.map < 10 && large.megabytes < 700 && growth < 1.2)) process.exitCode = 1;
