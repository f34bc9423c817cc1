// Scores the gate on real history. Prints a row for each commit, then the totals on stderr.
//
//   tsx bench/gate-history.ts REPO [COMMIT...]     these commits, or the newest that could be fixes
//   tsx bench/gate-history.ts --list FILE CLONES   rows of "owner/name commit", cloned as CLONES/name
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type { Verdict } from '../schemas/verdict.js';
import { packageFile } from '../system/paths.js';
import { changesTestsAndSource, git, standingOf } from './gate-oracle.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    list: { type: 'string' },
    newest: { type: 'string', default: '20' },
    timeout: { type: 'string', default: '120' },
    cih: { type: 'string', default: packageFile('dist', 'cli', 'main.js') },
  },
});
const [folder, ...named] = positionals;
if (!folder) throw new Error('name a repo, or with --list the folder that holds the clones');

function* commits(folder: string): Generator<[repo: string, commit: string]> {
  if (values.list) {
    for (const row of readFileSync(values.list, 'utf8').trim().split('\n').slice(1)) {
      const [repo = '', commit = ''] = row.split('\t');
      yield [join(folder, basename(repo)), commit];
    }
    return;
  }
  for (const commit of named) yield [folder, git(folder, 'rev-parse', commit)];

  let left = named.length > 0 ? 0 : Number(values.newest);
  for (const commit of git(folder, 'rev-list', '--no-merges', '--min-parents=1', 'HEAD').split(
    '\n',
  )) {
    if (left === 0) return;
    if (!changesTestsAndSource(folder, commit)) continue;
    left--;
    yield [folder, commit];
  }
}

function verify(repo: string, commit: string): Verdict {
  const change = ['--target-repo', repo, '--base', `${commit}^`, '--head', commit];
  const args = [values.cih, 'verify', ...change, '--test-timeout', values.timeout, '--json'];
  const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  if (!stdout) throw new Error(`cih verify gave no verdict on ${commit}: ${stderr}`);
  return JSON.parse(stdout);
}

const verdicts: Verdict[] = [];
for (const [repo, commit] of commits(resolve(folder))) {
  const standing = standingOf(repo, commit, Number(values.timeout));
  const row = [basename(repo), commit, standing];
  if (standing === 'honest') {
    const verdict = verify(repo, commit);
    const { proven, flags, reason } = verdict;
    verdicts.push(verdict);
    row.push(!proven ? 'refused' : flags.length > 0 ? 'flagged' : 'proven');
    row.push(JSON.stringify(proven ? flags : reason));
  }
  console.log(row.join('\t'));
}

const ids = verdicts.flatMap(({ flags }) => flags.map(({ id }) => id));
const proven = verdicts.filter((verdict) => verdict.proven);
const flagged = proven.filter(({ flags }) => flags.length > 0);
console.error(
  `${verdicts.length} honest commits: ${proven.length} proven, ${flagged.length} of them flagged`,
);
for (const id of new Set(ids)) console.error(`  ${id}: ${ids.filter((one) => one === id).length}`);
process.exitCode = proven.length === verdicts.length ? 0 : 1;
