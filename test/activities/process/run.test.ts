import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { childEnvironment } from '../../../activities/process/environment.js';
import { runProcess, shell } from '../../../activities/process/run.js';
import { endLeftovers } from '../../../activities/process/scope.js';
import { packageFile } from '../../../system/paths.js';
import { identify } from '../../../system/process-identity.js';
import { until } from '../../support/cih.js';
import { newScope, scratch } from '../../support/scratch.js';

function run(command: string, more = {}) {
  const spec = {
    argv: shell(command),
    cwd: scratch(),
    env: childEnvironment(),
    timeoutSeconds: 100,
  };
  return runProcess({ ...spec, ...more }, newScope());
}

test('input, lines and the exit status pass through, and only the tail of the output is kept', async () => {
  const lines = [];
  const more = { input: 'größe\nlast', tailBytes: 4, onLine: (line) => lines.push(line) };
  const ran = await run('cat; exit 3', more);
  expect([ran.ending, ran.exitCode, ran.stdout, lines]).toEqual([
    'exited',
    3,
    'last',
    ['größe', 'last'],
  ]);
});

test('a time-out and silence each end the process', async () => {
  expect((await run('sleep 100', { timeoutSeconds: 0.1 })).ending).toBe('timeout');
  expect((await run('sleep 100', { idleSeconds: 0.1 })).ending).toBe('idle');
});

test("git's variables do not reach a child", () => {
  expect(childEnvironment({ GIT_DIR: '/other', GIT_INDEX_FILE: 'x', KEPT: '1' })).toEqual({
    KEPT: '1',
  });
});

describe.runIf(process.platform === 'linux')('descendants', () => {
  test('none outlives the call, not even one that left its process group', async () => {
    const { stdout } = await run('sleep 100 & echo $!; setsid sleep 100 & echo $!; sleep 0.1');
    expect(
      stdout
        .trim()
        .split('\n')
        .map((pid) => identify(Number(pid))),
    ).toEqual([null, null]);
  });

  test('a killed harness takes its children along, and the next attempt ends those that left the group', async () => {
    const [registry, ownFolder] = [scratch(), scratch()];
    const script = `const { runProcess, shell } = await import(process.argv[1]);
      const argv = shell('setsid sh -c "echo $$ \\\\$\\\\$; exec sleep 100" & wait');
      const spec = { argv, cwd: '/', env: process.env, timeoutSeconds: 100, onLine: console.log, ownFolder: process.argv[3] };
      await runProcess(spec, { signal: new AbortController().signal, registry: process.argv[2] });`;
    const module = packageFile('dist', 'activities', 'process', 'run.js');
    const harness = spawn(process.execPath, [
      '--input-type=module',
      '-e',
      script,
      module,
      registry,
      ownFolder,
    ]);
    onTestFinished(() => void harness.kill('SIGKILL'));
    const [child, escaped] = String(await once(harness.stdout, 'data'))
      .split(' ')
      .map(Number);

    harness.kill('SIGKILL');
    await until(() => !identify(child));
    expect(identify(escaped)).not.toBeNull();

    await endLeftovers(registry);
    expect(identify(escaped)).toBeNull();
    expect(existsSync(ownFolder)).toBe(false);
  });
});
