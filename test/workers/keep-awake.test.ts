import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { keepAwake } from '../../workers/keep-awake.js';
import { scratch, writeFiles } from '../support/scratch.js';

const patiently = { timeout: 30_000 };

test.each([
  ['darwin', 'caffeinate', '-i cat'],
  ['linux', 'systemd-inhibit', '--what=idle'],
] as const)('on %s, %s runs until it is released', async (platform, program, asked) => {
  const bin = scratch();
  const body = `echo "$@" > ${bin}/held; for last; do :; done; $last; : > ${bin}/released`;
  writeFiles(bin, { [program]: `#!/bin/sh\n${body}\n` });
  chmodSync(join(bin, program), 0o755);

  const release = keepAwake({ PATH: `${bin}:/bin:/usr/bin` }, platform);
  await expect.poll(() => readFileSync(join(bin, 'held'), 'utf8'), patiently).toContain(asked);
  expect(existsSync(join(bin, 'released'))).toBe(false);

  release();
  await expect.poll(() => existsSync(join(bin, 'released')), patiently).toBe(true);
});

test('a system with no such program is no error', () => {
  expect(() => keepAwake({ PATH: scratch() })()).not.toThrow();
});
