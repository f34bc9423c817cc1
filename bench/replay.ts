// Plays a repo's own commits through `cih run`, and prints which of them landed.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { quote } from 'shell-quote';
import { childEnvironment } from '../activities/process/environment.js';
import type { Ledger } from '../schemas/improve/ledger.js';
import { statePaths } from '../state/paths.js';
import { packageFile } from '../system/paths.js';

const USAGE = 'usage: npx tsx bench/replay.ts REPO COMMIT... [flags of cih run]';

function fail(message: string): never {
  console.error(message);
  process.exit(2);
}

function git(cwd: string, ...args: string[]): string {
  const env = childEnvironment();
  try {
    return execFileSync('git', ['-C', cwd, ...args], { env, encoding: 'utf8' }).trim();
  } catch {
    return fail(`git ${args[0]} failed in ${cwd}\n${USAGE}`);
  }
}

const args = process.argv.slice(2);
const firstFlag = args.findIndex((arg) => arg.startsWith('-'));
const runFlags = firstFlag < 0 ? [] : args.splice(firstFlag);
const [repo, ...revs] = args;
if (!repo || revs.length === 0) fail(USAGE);

const cli = packageFile('dist', 'cli', 'main.js');
if (!existsSync(cli)) fail('cih is not built; run `npm run build` first');

const source = resolve(repo);
const named = new Set(revs.map((rev) => git(source, 'rev-parse', '--verify', `${rev}^{commit}`)));
const base = git(source, 'merge-base', '--octopus', ...[...named].map((commit) => `${commit}^`));
const commits = git(source, 'rev-list', '--topo-order', '--reverse', ...named, `^${base}`)
  .split('\n')
  .filter((commit) => named.has(commit))
  .map((commit) => git(source, 'rev-parse', '--short', commit));

// The run's branch goes into a copy, so the given repo is only read.
const folder = mkdtempSync(join(tmpdir(), 'cih-replay-'));
const [target, stateDir] = [join(folder, 'repo'), join(folder, 'state')];
git(folder, 'clone', '--quiet', '--no-checkout', source, target);
git(target, 'checkout', '--quiet', '-B', 'replay-base', base);

const tsx = createRequire(import.meta.url).resolve('tsx');
const agent = [process.execPath, '--import', tsx, packageFile('bench', 'replay-agent.ts')];
const run = spawnSync(
  process.execPath,
  [
    ...[cli, 'run', '--yes', '--mode', 'until-converged'],
    ...['--target-repo', target, '--state-dir', stateDir],
    ...['--agent-command', quote([...agent, source, ...commits])],
    // A refused commit would only be played again as it was.
    ...['--exec-review-retries', '0', '--opportunity-max-attempts', '1'],
    ...runFlags,
  ],
  { stdio: ['ignore', process.stderr, process.stderr] },
);
if (run.status !== 0) process.exit(run.status ?? 1);

const ledger: Ledger = JSON.parse(readFileSync(statePaths(stateDir).ledger, 'utf8')).body;
const entries = commits.map((commit) =>
  Object.values(ledger).find(({ scope }) => scope === commit),
);
for (const [index, entry] of entries.entries()) {
  console.log([commits[index], entry?.state ?? 'not reached', entry?.title].join('\t'));
  for (const failure of entry?.failures ?? []) console.log(`\t${failure}`);
}
const merged = entries.filter((entry) => entry?.state === 'merged').length;
console.log(
  `${merged} of ${commits.length} landed on ${base.slice(0, 7)}; the run is in ${folder}`,
);
