// What the gate costs: time against one plain run of the suite, and memory against a tiny suite.
//
//   tsx bench/gate-cost.ts [time] [memory]
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageFile } from '../system/paths.js';
import { commit, costOfFix, seconds } from './fix-cost.js';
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

  const plain = () => execFileSync('python3', ['-m', 'pytest'], { cwd: repo });
  const fix = { repo, base, head, stateDir: join(folder, `state-${pieces}`) };
  return costOfFix(`${pieces} changed`, fix, () => seconds(plain), MOST_TIME[pieces]);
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
