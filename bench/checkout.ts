// What a worktree costs, against git's own: npx tsx bench/checkout.ts
import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Value } from '@sinclair/typebox/value';
import { checkout, ensureClone, inspectTarget } from '../activities/git/index.js';
import { childEnvironment } from '../activities/process/environment.js';
import { SuiteSettings } from '../schemas/suite.js';
import { writeManyFiles } from './many-files.js';
import { median, seconds } from './timing.js';

const FILES = 5000;
const ROUNDS = 7;

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'cih-bench-')));
const repo = join(folder, 'repo');

function git(...args: string[]): void {
  const identity = ['-c', 'user.name=bench', '-c', 'user.email=bench@localhost'];
  execFileSync('git', [...identity, ...args], {
    cwd: repo,
    env: childEnvironment(),
    stdio: 'ignore',
  });
}

try {
  writeManyFiles(repo, FILES);
  git('init');
  git('add', '--all');
  git('commit', '--no-gpg-sign', '--no-verify', '-m', 'files');
  git('repack', '-ad');

  const { target, head } = await inspectTarget(repo);
  const settings = Value.Default(SuiteSettings, {}) as SuiteSettings;
  const project = { stateDir: join(folder, 'state'), target, settings };
  const scope = { signal: new AbortController().signal, registry: join(folder, 'processes') };
  await ensureClone(project, [head], scope);
  const { root } = await checkout(project, 'reused', head, scope);

  const fresh: number[] = [];
  const reset: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const plain = await seconds(() => git('worktree', 'add', '--detach', `../plain-${round}`));
    fresh.push((await seconds(() => checkout(project, `new-${round}`, head, scope))) / plain);
    writeFileSync(join(root, 'd0', 'f0'), 'edited');
    reset.push((await seconds(() => checkout(project, 'reused', head, scope))) / plain);
  }
  console.log(`${FILES} files, median of ${ROUNDS} rounds, as a multiple of "git worktree add":`);
  console.log(`new worktree ${median(fresh).toFixed(2)}, reset ${median(reset).toFixed(2)}`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
