// Counts the flags that reading alone raises on real history. It runs no tests, so it takes every new
// or edited test for a witness that failed on an assertion. Prints each flag, then totals on stderr.
//
//   tsx bench/gate-reading.ts [--newest N] REPO...     the commits that change tests and source
import { execFileSync } from 'node:child_process';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import type { ChangedCode } from '../activities/gate/reading/findings.js';
import { sourceFlags, witnessFlags } from '../activities/gate/reading/flags.js';
import type { ReadWitness } from '../activities/gate/reading/witness-code.js';
import { definitions } from '../activities/gate/syntax/definitions.js';
import { parse } from '../activities/gate/syntax/parse.js';
import type { Flag } from '../schemas/verdict.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { newest: { type: 'string', default: '50' } },
});

const isTest = (path: string): boolean => /(^|\/)tests?\/|(^|\/)test_/.test(path);
const isSource = (path: string): boolean => !isTest(path) && !/^docs?\//.test(path);

function git(repo: string, ...args: string[]): string {
  return execFileSync('git', args, { cwd: repo, encoding: 'utf8', maxBuffer: 1 << 28 });
}

function witnessesIn({ path, before, after }: ChangedCode): ReadWitness[] {
  return (after ? definitions(after) : [])
    .filter(({ name, node }) => /^test/.test(name) && !before?.text.includes(node.text))
    .map(({ qualifiedName }) => `${path}::${qualifiedName.replaceAll('.', '::')}`)
    .map((id) => ({ id, file: after, failedOnAssertion: true }));
}

async function flagsOf(repo: string, commit: string, rows: string[][]): Promise<Flag[]> {
  const read = (at: string, path: string) => parse(path, git(repo, 'show', `${at}:${path}`));
  const changed: ChangedCode[] = [];
  for (const [status, path = ''] of rows) {
    const before = status === 'A' ? null : await read(`${commit}^`, path);
    const after = status === 'D' ? null : await read(commit, path);
    changed.push({ path, before, after });
  }
  const paths = git(repo, 'ls-tree', '-r', '--name-only', commit).split('\n');
  const tree = {
    paths,
    text: async (path: string) =>
      paths.includes(path) ? git(repo, 'show', `${commit}:${path}`) : null,
    read: async (path: string) => (paths.includes(path) ? read(commit, path) : null),
  };
  const source = changed.filter(({ path }) => isSource(path));
  const tests = changed.filter(({ path }) => isTest(path));
  const change = { source, tests: tests.flatMap(({ after }) => after ?? []), tree };
  return [...(await sourceFlags(change)), ...witnessFlags(change, tests.flatMap(witnessesIn))];
}

const results: Flag[][] = [];
for (const repo of positionals) {
  const log = git(
    repo,
    'log',
    '--no-merges',
    '--no-renames',
    '--name-status',
    '--min-parents=1',
    '--format=%x00%h',
    '--',
    '*.py',
  );
  const commits = log
    .split('\0')
    .slice(1)
    .map((entry) => {
      const [commit = '', ...rows] = entry.split('\n').filter(Boolean);
      return { commit, rows: rows.map((row) => row.split('\t')) };
    })
    .filter(({ rows }) =>
      [isTest, isSource].every((kind) => rows.some(([, path = '']) => kind(path))),
    );

  for (const { commit, rows } of commits.slice(0, Number(values.newest))) {
    const flags = await flagsOf(repo, commit, rows);
    results.push(flags);
    for (const { id, detail } of flags)
      console.log([basename(repo), commit, id, detail].join('\t'));
  }
}

const ids = results.flat().map(({ id }) => id);
console.error(
  `${results.length} commits, ${results.filter((flags) => flags.length > 0).length} flagged`,
);
for (const id of new Set(ids)) console.error(`  ${id}: ${ids.filter((one) => one === id).length}`);
