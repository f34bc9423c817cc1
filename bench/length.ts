// Shows that a long run stays flat: npx tsx bench/length.ts [ITERATIONS] [ITERATIONS PER TEAM]
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { JournalFollower } from '../client/follow.js';
import { withHistory } from '../client/history.js';
import { statePaths } from '../state/paths.js';
import { landedTeams } from '../views/improve/teams.js';
import { Stage } from './stage.js';

const [iterations = 300, every = 10] = process.argv.slice(2).map(Number);
const stage = new Stage({ teams: 1, rounds: iterations, callSeconds: 0, every });
const paths = statePaths(stage.stateDir);
const tenth = Math.ceil(iterations / 10);

function compare(what: string, values: number[], unit: string): void {
  const mean = (part: number[]): number =>
    part.reduce((sum, value) => sum + value, 0) / part.length;
  const [first, last] = [mean(values.slice(0, tenth)), mean(values.slice(-tenth))];
  console.log(
    `${what}: first tenth ${first.toFixed(2)} ${unit}, last ${last.toFixed(2)} ${unit}, ratio ${(last / first).toFixed(2)}`,
  );
  if (!(last / first <= 1.3)) process.exitCode = 1;
}

function jsonDigest(): string {
  const nested = readdirSync(paths.iterations, { recursive: true, encoding: 'utf8' }).sort();
  const files = [
    paths.run,
    paths.ledger,
    paths.events,
    ...nested.map((name) => join(paths.iterations, name)),
  ];
  const hash = createHash('sha256');
  for (const file of files)
    if (statSync(file).isFile()) hash.update(file).update(readFileSync(file));
  return hash.digest('hex');
}

async function seconds(...args: string[]): Promise<number> {
  const start = performance.now();
  const [status] = await once(stage.cih(...args), 'exit');
  if (status !== 0) throw new Error(`cih ${args.join(' ')} exited with ${status}`);
  return (performance.now() - start) / 1000;
}

const megabytes: number[] = [];
const teamWorktrees: number[] = [];
const run = stage.run('--mode', 'fixed-N', '--iterations', String(iterations));
const follower = new JournalFollower(stage.stateDir, (event) => {
  if (event.type !== 'iteration_finished') return;
  megabytes.push(Number(execFileSync('ps', ['-o', 'rss=', '-p', String(run.pid)])) / 1024);
  const named = readdirSync(paths.worktrees).filter((name) => name.startsWith('iter-'));
  teamWorktrees.push(named.length);
});
while (run.exitCode === null && run.signalCode === null)
  await sleep(200).then(() => follower.poll());

const view = await follower.poll();
if (view?.job !== 'improve' || view.stopped_reason !== 'completed')
  throw new Error(`the run did not complete; see ${stage.folder}`);
console.log(`${view.iterations.length} iterations, ${landedTeams(view).length} changes landed`);

const starts = [...view.iterations.map(({ started_at }) => started_at), view.updated_at].map(
  Date.parse,
);
compare(
  'time per iteration',
  starts.slice(1).map((end, index) => (end - (starts[index] ?? 0)) / 1000),
  's',
);
compare("worker's memory", megabytes, 'MB');

const kilobytes = await withHistory(stage.stateDir, {}, async (client, workflowId) => {
  const sizes: [number, number][] = [];
  for await (const { runId, startTime } of client.workflow.list({
    query: `WorkflowId = "${workflowId}"`,
  })) {
    const { historySize = 0 } = await client.workflow.getHandle(workflowId, runId).describe();
    sizes.push([startTime.getTime(), historySize / 1024]);
  }
  return sizes.sort(([a], [b]) => a - b).map(([, size]) => size);
});
compare('history of one execution', kilobytes, 'KB');
console.log(
  `iterations with worktrees: at most ${Math.max(...teamWorktrees)} at once; any at the end: ${existsSync(paths.worktrees)}`,
);

const statusTimes = [];
for (let round = 0; round < 9; round++) statusTimes.push(await seconds('status'));
console.log(`cih status: median ${statusTimes.sort((a, b) => a - b)[4]?.toFixed(2)} s`);

const before = jsonDigest();
for (const path of [paths.run, paths.ledger, paths.events, paths.iterations])
  rmSync(path, { recursive: true });
const exportSeconds = await seconds('export');
const same = jsonDigest() === before;
console.log(
  `cih export: ${exportSeconds.toFixed(0)} s, ${same ? 'the same bytes' : 'OTHER BYTES'}`,
);
if (!same) process.exitCode = 1;
rmSync(stage.folder, { recursive: true, force: true });
