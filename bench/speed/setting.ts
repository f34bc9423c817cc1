import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeManyFiles } from '../many-files.js';
import { type Shape, Stage } from '../stage.js';

export const ONE_ITERATION = ['--mode', 'fixed-N', '--iterations', '1'];

// No change touches this file, so only a run of the whole suite reaches it.
const OLD_TESTS = `import os

import pytest


@pytest.mark.parametrize("n", range(20))
def test_doubling(n):
    assert n + n == 2 * n


def test_counts_whole_runs():
    with open(os.environ["BENCH_LOG"], "a") as log:
        log.write("whole\\n")
`;

/** The project that both tools improve, with cih's default sandbox and agents that never slip. */
export async function onStage<T>(
  {
    files = 0,
    ...given
  }: Pick<Shape, 'teams' | 'callSeconds' | 'disk' | 'sandbox' | 'build'> & { files?: number },
  work: (stage: Stage) => Promise<T>,
): Promise<T> {
  const shape = { rounds: 1, flawless: true, sandbox: 'auto', ...given } as const;
  const stage = new Stage(shape, (repo) => {
    writeFileSync(join(repo, 'tests', 'test_old.py'), OLD_TESTS);
    writeFileSync(join(repo, '.gitignore'), '__pycache__/\n');
    writeManyFiles(repo, files);
  });
  try {
    return await work(stage);
  } finally {
    rmSync(stage.folder, { recursive: true, force: true });
  }
}

export function countOf(stage: Stage, word: string): number {
  return stage.log().filter((line) => line.split(' ')[0] === word).length;
}

export async function succeeds(child: ChildProcess): Promise<void> {
  const [status, signal] = await once(child, 'exit');
  if (status !== 0) throw new Error(`${child.spawnargs.join(' ')} ended with ${signal ?? status}`);
}

/** Waits for the log's next line that matches, after the `earlier` lines that it had. */
export async function logged(stage: Stage, run: ChildProcess, line: RegExp, earlier = 0) {
  while (!stage.log().some((each, index) => index >= earlier && line.test(each))) {
    if (run.exitCode !== null || run.signalCode) throw new Error(`the run ended before ${line}`);
    await sleep(10);
  }
}

/** Ends a run that has shown what was wanted, and sets its state aside for the next. */
export async function abandon(stage: Stage, run: ChildProcess): Promise<void> {
  const ended = once(run, 'exit');
  if (run.kill('SIGINT')) await ended;
  // Not removed yet: a file system that has just freed many files is slower to make new ones.
  renameSync(stage.stateDir, `${stage.stateDir}-${run.pid}`);
}

/** A time counts only if the run did all its work: every module is raised on its branch. */
export function assertAllLanded(stage: Stage, teams: number): void {
  const branch = stage.git('for-each-ref', '--format=%(refname)', 'refs/heads/cih/*/integration');
  const raised = branch ? stage.git('diff', '--name-only', 'main', branch, '--', 'm*.py') : '';
  const landed = raised.split('\n').filter(Boolean).length;
  if (landed !== teams) throw new Error(`only ${landed} of ${teams} changes landed`);
}
