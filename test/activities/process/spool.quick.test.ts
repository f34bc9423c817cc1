import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { childEnvironment } from '../../../activities/process/environment.js';
import { runProcess, shell } from '../../../activities/process/run.js';
import { newScope, scratch } from '../../support/scratch.js';

async function spooled(script: string) {
  const spool = join(scratch(), 'spool');
  const lengths: number[] = [];
  const onLine = (line: string) => lengths.push(line.length);
  const env = { ...childEnvironment(), SPOOL: spool };
  const spec = { argv: shell(script), cwd: '/', env, timeoutSeconds: 300 };
  const ran = await runProcess({ ...spec, spool, onLine }, newScope());
  return { ran, lengths, size: statSync(spool).size };
}

it('passes on every line of a flood, and keeps only its end on disk', async () => {
  const flood = `yes "$(printf '%09999d' 0)" | head -n 5000`;
  const awaitCut = 'while [ "$(wc -c < "$SPOOL")" -gt 40000000 ]; do sleep 0.1; done';
  const { ran, lengths, size } = await spooled(`${flood}; ${awaitCut}; echo last`);

  expect(lengths).toEqual([...Array(5000).fill(9999), 4]);
  expect(ran.stdout).toMatch(/0\nlast\n$/);
  expect(size).toBeLessThan(40_000_000);
});

it('gives what a program wrote through /dev/stdout', async () => {
  const { ran } = await spooled('echo one; sleep 0.2; echo a longer line > /dev/stdout');

  expect(ran.stdout).toContain('a longer line');
});
