// What the gate costs: time against one plain run of the suite, and memory against a tiny suite.
//
//   tsx bench/gate-cost.ts [time] [memory]
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { judge } from '../activities/gate/judge.js';
import { CombinedSuite } from '../activities/gate/suites/combined.js';
import { ensureClone } from '../activities/git/index.js';
import { SuiteSettings } from '../schemas/suite.js';
import { check } from '../schemas/validate.js';
import { packageFile } from '../system/paths.js';
import { git } from './gate-oracle.js';

const SUITE_SECONDS = 20;
const [FILES, TESTS_PER_FILE] = [10, 20];
/** In plain runs, by the number of functions that the fix changes. */
const MOST_TIME = { 1: 1.5, 4: 2.5 };
const MOST_MEMORY = 2;

// The first changed line is in the innermost loop of every test, the worst case for coverage.
const PIECES = ['weight', 'height', 'width', 'depth'];
const TOTAL = 'def total(count):\n    return sum(weight("parcel %d" % n) for n in range(count))\n';
const IMPORTS = `import pytest\nfrom scales import total, ${PIECES.join(', ')}\n`;

function source(fixed: number): string {
  const piece = (name: string, at: number): string =>
    `def ${name}(word):\n    return sum(map(ord, word${at < fixed ? '.strip()' : ''}))\n\n\n`;
  return PIECES.map(piece).join('') + TOTAL;
}

function witnesses(fixed: number): string {
  const test = (name: string): string =>
    `\n\ndef test_${name}():\n    assert ${name}(" a ") == 97\n`;
  return PIECES.slice(0, fixed).map(test).join('');
}

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'cih-bench-')));

function commit(repo: string, files: Record<string, string>): string {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(repo, path)), { recursive: true });
    writeFileSync(join(repo, path), text);
  }
  git(repo, 'add', '--', ...Object.keys(files));
  git(
    repo,
    '-c',
    'user.name=Bench',
    '-c',
    'user.email=bench@example.invalid',
    'commit',
    '-qm',
    '.',
  );
  return git(repo, 'rev-parse', 'HEAD');
}

/** A suite of that many copies of a test file, and a fix that adds a test for each piece to the first. */
function repoWithFix(name: string, files: number, tests: string, pieces = 1) {
  const repo = join(folder, name);
  git(folder, 'init', '--quiet', repo);
  const suite = Array.from({ length: files }, (_, n) => [`tests/test_${n}.py`, IMPORTS + tests]);
  const base = commit(repo, { 'scales.py': source(0), ...Object.fromEntries(suite) });
  const head = commit(repo, {
    'scales.py': source(pieces),
    'tests/test_0.py': IMPORTS + tests + witnesses(pieces),
  });
  return { repo, base, head };
}

function repeated(times: number, body: string): string {
  return `\n\n@pytest.mark.parametrize("n", range(${times}))\ndef test_it(n, capfd):\n    ${body}\n`;
}

/** Of this process and its children. Only Linux tells the children's, in hundredths of a second. */
function cpuSeconds(): number {
  if (process.platform !== 'linux') return Number.NaN;
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1)?.split(' ') ?? [];
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / 100;
}

async function seconds(work: () => unknown): Promise<{ wall: number; cpu: number }> {
  const [wall, cpu] = [performance.now(), cpuSeconds()];
  await work();
  return { wall: (performance.now() - wall) / 1000, cpu: cpuSeconds() - cpu };
}

async function timePieces(pieces: keyof typeof MOST_TIME): Promise<boolean> {
  const timer = `${source(1)}\nimport time, timeit\nprint(timeit.timeit(lambda: total(2_000_000), timer=time.process_time, number=1))`;
  const perWord = Number(execFileSync('python3', ['-c', timer])) / 2_000_000;
  const words = Math.ceil(SUITE_SECONDS / perWord / FILES / TESTS_PER_FILE);
  const { repo, base, head } = repoWithFix(
    `time-${pieces}`,
    FILES,
    repeated(TESTS_PER_FILE, `assert total(${words})`),
    pieces,
  );

  const settings = check(SuiteSettings, { sandbox: 'off' });
  if (!settings.valid) throw new Error(settings.problems.join());
  const stateDir = join(folder, `state-${pieces}`);
  const project = { stateDir, target: { root: repo, subfolder: '' }, settings: settings.value };
  const scope = { signal: new AbortController().signal, registry: join(stateDir, 'processes') };
  await ensureClone(project, [base, head], scope);
  await (await CombinedSuite.open(project, base, scope)).baseline(base);

  const plain = () => seconds(() => execFileSync('python3', ['-m', 'pytest'], { cwd: repo }));
  const before = await plain();
  const gate = await seconds(async () => {
    const result = await judge({ project, name: 'bench', base, head, proof: 'fix' }, scope);
    if (result.kind !== 'judged' || !result.verdict.proven) throw new Error(JSON.stringify(result));
  });
  const after = await plain();

  const ratios = (['wall', 'cpu'] as const).map((clock) => {
    const ratio = gate[clock] / ((before[clock] + after[clock]) / 2);
    const [a, b, c] = [before, after, gate].map((taken) => taken[clock].toFixed(1));
    console.log(
      `${pieces} changed, ${clock}: plain runs ${a} s and ${b} s, the gate ${c} s: ${ratio.toFixed(2)} times (at most ${MOST_TIME[pieces]})`,
    );
    return ratio;
  });
  return !ratios.some((ratio) => ratio > MOST_TIME[pieces]);
}

async function time(): Promise<boolean> {
  return [await timePieces(1), await timePieces(4)].every(Boolean);
}

function peakMegabytes(name: string, files: number, tests: string): number {
  const { repo, base } = repoWithFix(name, files, tests);
  const meter = 'process.on("exit", () => console.error(process.resourceUsage().maxRSS))';
  const node = ['--import', `data:text/javascript,${meter}`, packageFile('dist', 'cli', 'main.js')];
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [...node, 'verify', '--base', base],
    {
      cwd: repo,
      encoding: 'utf8',
    },
  );
  if (status !== 0) throw new Error(`${name}: ${stdout}${stderr}`);
  return Number(stderr.trim().split('\n').at(-1)) / 1024;
}

function memory(): boolean {
  const plain = 'assert weight("a")';
  const loud = 'with capfd.disabled(): print("x" * 1_000_000)';
  const small = peakMegabytes('small', 1, repeated(10, plain));
  const large = {
    '10,000 tests': peakMegabytes('many', 10, repeated(1000, plain)),
    '1 GB of output': peakMegabytes('loud', 1, repeated(1000, loud)),
  };

  console.log(`10 tests: ${small.toFixed(0)} MB at the peak`);
  for (const [name, peak] of Object.entries(large)) {
    console.log(`${name}: ${peak.toFixed(0)} MB, ${(peak / small).toFixed(2)} times`);
  }
  return Object.values(large).every((peak) => peak <= MOST_MEMORY * small);
}

try {
  const asked = process.argv.slice(2);
  for (const [name, measure] of Object.entries({ time, memory })) {
    if ((asked.length === 0 || asked.includes(name)) && !(await measure())) process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
