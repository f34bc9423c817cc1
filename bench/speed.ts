// Times whole commands; see docs/performance.md and npm run bench -- --help
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { delimiter, dirname, resolve } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { sandboxFor } from '../activities/sandbox/available.js';
import { packageFile } from '../system/paths.js';
import { findTemporal } from '../workers/server/program.js';
import { buildEarlier } from './speed/earlier.js';
import { runOriginal } from './speed/original.js';
import {
  commands,
  comparison,
  iteration,
  type Row,
  setUp,
  start,
  syncing,
  table,
} from './speed/rows.js';

const PARTS = ['start', 'commands', '4-teams', '16-teams', 'set-up', 'syncing'];

const GETTING_THE_ORIGINAL = `
To get the Python original, outside this project:
  python3 -m venv ~/cih-agent && ~/cih-agent/bin/pip install cih-agent pytest
  npm run bench -- --original ~/cih-agent/bin/cih

A quick try:
  npm run bench -- --only start 4-teams --call-seconds 1`;

function positive(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a number above 0.');
}

const program = new Command('npm run bench --')
  .option('--original <program>', "the Python original's `cih`; both tools then use its Python")
  .addOption(new Option('--only <parts...>', 'what to measure').choices(PARTS).default(PARTS))
  .option('--beside <commit>', 'an earlier commit of cih, whose iterations alternate with these')
  .option('--repeats <n>', 'how many times each iteration runs', positive, 3)
  .option('--call-seconds <n>', 'how long each agent call takes', positive, 10)
  .option('--files <n>', 'the size of the big repo', positive, 50_000)
  .addHelpText('after', GETTING_THE_ORIGINAL)
  .parse();
const options = program.opts<{
  original?: string;
  beside?: string;
  repeats: number;
  only: string[];
  callSeconds: number;
  files: number;
}>();

const original = options.original && resolve(options.original);
if (original && !existsSync(original)) {
  program.error(`${original} does not exist.\n${GETTING_THE_ORIGINAL}`, { exitCode: 2 });
}
if (original) process.env.PATH = [dirname(original), process.env.PATH].join(delimiter);
if (spawnSync('python', ['-c', 'import pytest']).status !== 0) {
  program.error('`python` has no pytest; install it, or activate an environment that has it.');
}
execFileSync(process.execPath, [packageFile('scripts', 'build.mjs')], { stdio: 'inherit' });
await findTemporal(console.error);
const earlier = options.beside ? buildEarlier(options.beside) : undefined;

function chosen(part: string): boolean {
  if (options.only.includes(part)) console.error(`Measuring ${part}`);
  return options.only.includes(part);
}

// The original sleeps for nearly all of its time, so it runs in the background of all the rest.
const sizes = ([4, 16] as const).map((teams) => {
  const wanted = original && options.only.includes(`${teams}-teams`);
  return { teams, theirs: wanted ? runOriginal(original, teams, options.callSeconds) : null };
});

const rows: Promise<Row[]>[] = [];
function tell(measured: Row[]): void {
  for (const row of measured) console.error(`  ${row.work}: ${row.measured}`);
}

async function measure(work: Promise<Row[]>): Promise<void> {
  rows.push(work);
  tell(await work);
}

if (chosen('start')) await measure(start());
if (chosen('commands')) await measure(commands());
for (const { teams, theirs } of sizes) {
  if (!chosen(`${teams}-teams`)) continue;
  const ours = await iteration(teams, { ...options, earlier });
  tell(ours.rows);
  const compared = async () => ours.rows.toSpliced(1, 0, comparison(teams, ours.run, await theirs));
  rows.push(compared());
}
if (chosen('set-up')) await measure(setUp(options));
if (chosen('syncing')) await measure(syncing());
if (sizes.some(({ theirs }) => theirs)) console.error('Waiting for the original');

const machine = `${availableParallelism()} cores (${cpus()[0]?.model}), ${process.platform}`;
const sandbox = (await sandboxFor('auto')).kind;
console.log(table((await Promise.all(rows)).flat()));
console.log(`\nOn ${machine}, Node ${process.versions.node}; sandbox: ${sandbox}.`);
