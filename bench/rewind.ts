// Rewinds a public repo to before its maintainers' bug fixes, and scores a run by their tests.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { statePaths } from '../state/paths.js';
import { git } from './gate-oracle.js';
import { findFixes } from './rewind/find.js';
import { copyHistory, install } from './rewind/prepare.js';
import { runTests } from './rewind/run-tests.js';
import { type Change, readRun, score, scoreTable } from './rewind/score.js';
import { type Fix, type Series, seriesOf } from './rewind/series.js';

const USAGE = `usage: npx tsx bench/rewind.ts
  prepare CLONE SERIES FOLDER           make the rewound repo, with its environment
  score CLONE SERIES STATE_DIR [--json] score a finished run on that repo
  check CLONE SERIES                    score the rewind point and the maintainers' own code
  find CLONE REWIND UNTIL               list the candidates for a new series`;

/** Without this, a missing plugin would look like a run that fixed nothing. */
function requirePytest(): void {
  try {
    execFileSync('python', ['-c', 'import pytest, pytest_timeout'], { stdio: 'ignore' });
  } catch {
    throw new Error('the `python` on PATH needs pytest and pytest-timeout');
  }
}

function passedOn(clone: string, repo: string) {
  return (fix: Fix, commit: string): number =>
    runTests({ repo, commit }, { repo: clone, commit: fix.commit }, fix.tests).passed.length;
}

function changesOn(repo: string, base: string, branch: string): Change[] {
  // A run that landed nothing may have no branch.
  if (!git(repo, 'branch', '--list', branch)) return [];
  return git(repo, 'log', '--reverse', '--first-parent', '--format=%H %s', `${base}..${branch}`)
    .split('\n')
    .filter(Boolean)
    .map((line) => ({ commit: line.slice(0, 40), subject: line.slice(41) }));
}

function scoreRun(clone: string, series: Series, stateDir: string, json: boolean): void {
  const lines = readFileSync(statePaths(stateDir).events, 'utf8').trim().split('\n');
  const { repo, base, branch, calls, landed } = readRun(lines.map((line) => JSON.parse(line)));
  if (!base.startsWith(series.rewind))
    throw new Error(`the run began at ${base}, and not at ${series.rewind}`);
  const changes = changesOn(repo, base, branch);
  if (changes.length < landed) throw new Error(`${branch} in ${repo} lacks changes that landed`);
  const result = score(series.fixes, changes, calls, passedOn(clone, repo));
  console.log(json ? JSON.stringify(result, null, 2) : scoreTable(result));
}

function check(clone: string, { fixes, rewind, until }: Series): void {
  const found = (commit: string): number =>
    score(fixes, [{ commit, subject: '' }], 0, passedOn(clone, clone)).bugs_found;
  const [before, after] = [found(rewind), found(until)];
  console.log(`of ${fixes.length} bugs, ${before} are fixed at ${rewind} and ${after} at ${until}`);
  if (before > 0 || after < fixes.length) process.exitCode = 1;
}

function main(): void {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { json: { type: 'boolean', default: false } },
  });
  const [command, path, name, last] = positionals;
  if (!path || !name) throw new Error(USAGE);
  const clone = resolve(path);
  if (command !== 'prepare') requirePytest();

  if (command === 'prepare' && last) {
    const { rewind, packages } = seriesOf(name);
    copyHistory(clone, rewind, resolve(last));
    install(resolve(last), packages);
  } else if (command === 'score' && last) scoreRun(clone, seriesOf(name), last, values.json);
  else if (command === 'check') check(clone, seriesOf(name));
  else if (command === 'find' && last)
    for (const fix of findFixes(clone, name, last)) console.log(JSON.stringify(fix));
  else throw new Error(USAGE);
}

try {
  main();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 2;
}
