import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { invoke } from '../../../activities/git/invoke.js';
import { scratch } from '../../support/scratch.js';

const git = (args: string[], more = {}, signal?: AbortSignal) => {
  const env = { PATH: process.env.PATH };
  return invoke({ args, cwd: scratch(), env, config: [], encoding: 'utf8', ...more }, signal);
};

test('bytes that are not UTF-8 go in and come out unchanged', async () => {
  const result = await git(['stripspace'], { input: 'caf\xe9\n', encoding: 'latin1' });
  expect(result).toEqual({ exitCode: 0, stdout: 'caf\xe9\n', stderr: '' });
});

test('a failure gives its exit code and stderr', async () => {
  expect(await git(['hash-object', 'none'])).toMatchObject({
    exitCode: 128,
    stderr: expect.stringContaining('none'),
  });
});

test('an abort ends a git that is blocked', async () => {
  const pipe = join(scratch(), 'pipe');
  execFileSync('mkfifo', [pipe]);
  const stopper = new AbortController();
  const outcome = git(['hash-object', pipe], {}, stopper.signal);
  const writer = createWriteStream(pipe);
  await once(writer, 'open');

  stopper.abort();

  expect((await outcome).exitCode).not.toBe(0);
  writer.end();
});
