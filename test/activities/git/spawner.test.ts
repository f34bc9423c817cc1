import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { invokeInSpawner, startSpawner } from '../../../activities/git/spawner.js';
import { processesUnder } from '../../../bench/chaos/processes.js';
import { identify } from '../../../system/process-identity.js';
import { until } from '../../support/cih.js';
import { scratch } from '../../support/scratch.js';

const git = (args: string[], more = {}, signal?: AbortSignal) =>
  invokeInSpawner(
    {
      args,
      cwd: scratch(),
      env: { PATH: process.env.PATH },
      config: [],
      encoding: 'utf8',
      ...more,
    },
    signal,
  );

/** A git that waits for a pipe, and the process that started it. */
async function blockedGit(signal?: AbortSignal) {
  const pipe = join(scratch(), 'pipe');
  execFileSync('mkfifo', [pipe]);
  const outcome = git(['hash-object', pipe], {}, signal).catch((error) => error);
  const writer = createWriteStream(pipe);
  await once(writer, 'open');
  const { pid, parent } = processesUnder(process.pid).find(({ command }) => command.includes(pipe));
  return { outcome, pid, parent, release: () => writer.end() };
}

async function inSpawner(signal?: AbortSignal) {
  startSpawner();
  return until(async () => {
    const blocked = await blockedGit(signal);
    if (blocked.parent !== process.pid) return blocked;
    blocked.release();
    await blocked.outcome;
  });
}

test('the spawner carries bytes and statuses, ends git on request, and is replaced by direct starts if it dies', async () => {
  const stopper = new AbortController();
  const aborted = await inSpawner(stopper.signal);
  stopper.abort();
  expect((await aborted.outcome).exitCode).not.toBe(0);
  aborted.release();

  const bytes = { input: 'caf\xe9\n', encoding: 'latin1' };
  expect(await git(['stripspace'], bytes)).toEqual({
    exitCode: 0,
    stdout: 'caf\xe9\n',
    stderr: '',
  });
  expect(await git(['hash-object', 'none'])).toMatchObject({
    exitCode: 128,
    stderr: expect.stringContaining('none'),
  });

  const orphan = await inSpawner();
  process.kill(orphan.parent, 'SIGKILL');
  expect((await orphan.outcome).message).toBe('the process that ran git died');
  await expect.poll(() => identify(orphan.pid)).toBeNull();
  orphan.release();
  expect((await git(['stripspace'], bytes)).stdout).toBe('caf\xe9\n');
});
