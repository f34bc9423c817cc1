import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { pythonWithPytest } from '../../../activities/demo/python.js';
import { newScope, scratch } from '../../support/scratch.js';

afterEach(() => {
  vi.unstubAllEnvs();
});

it('installs pytest in the cache, once, if the Python on PATH lacks it', async () => {
  const [bare, cache] = [scratch(), scratch()];
  execFileSync('python3', ['-m', 'venv', '--without-pip', bare]);
  vi.stubEnv('PATH', join(bare, 'bin'));
  vi.stubEnv('XDG_CACHE_HOME', cache);
  vi.stubEnv('PIP_COMPILE', 'false');
  const said: string[] = [];
  const find = () => pythonWithPytest((line) => said.push(line), newScope());

  const python = await find();

  expect(python).toBe(join(cache, 'cih', 'demo-python', 'bin', 'python'));
  expect(execFileSync(python, ['-m', 'pytest', '--version']).toString()).toContain('pytest');
  expect(await find()).toBe(python);
  expect(said).toHaveLength(1);
});

it('says so if there is no Python', async () => {
  vi.stubEnv('XDG_CACHE_HOME', scratch());
  vi.stubEnv('PATH', scratch());

  await expect(pythonWithPytest(() => {}, newScope())).rejects.toThrow('needs Python 3');
});
