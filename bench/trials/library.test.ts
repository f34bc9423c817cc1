import { copyFileSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { signalProcess } from '../../activities/process/tree.js';
import { attachRun } from '../../client/index.js';
import { lockHolder } from '../../state/lock.js';
import { statePaths } from '../../state/paths.js';
import { packageFile } from '../../system/paths.js';
import { scratch, writeFiles } from '../../test/support/scratch.js';
import { scriptedRun } from '../../test/support/scripted-run.js';

/** A project that depends on cih, with the fixture's program compiled in it. */
async function usersProgram() {
  const project = scratch();
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', types: ['node'] };
  writeFiles(project, {
    'package.json': JSON.stringify({ type: 'module' }),
    'tsconfig.json': JSON.stringify({ compilerOptions, files: ['program.ts'] }),
  });
  mkdirSync(join(project, 'node_modules'));
  symlinkSync(packageFile(), join(project, 'node_modules', 'cih-temporal'));
  symlinkSync(packageFile('node_modules', '@types'), join(project, 'node_modules', '@types'));
  copyFileSync(packageFile('test/fixtures/library/program.ts'), join(project, 'program.ts'));

  await execa(packageFile('node_modules', '.bin', 'tsc'), { cwd: project });
  return join(project, 'program.js');
}

test('a typed program elsewhere drives a run, prints nothing, and exits by itself', async () => {
  const loggedOut = { print: '{"error": "auth"}' };
  const run = scriptedRun({
    'high-planner': [loggedOut, { after: ['never'] }, {}, { after: ['never'] }],
  });
  onTestFinished(async () => {
    const owner = await lockHolder(statePaths(run.stateDir).owner);
    if (owner && owner.pid !== process.pid) signalProcess(owner.pid, 'SIGKILL');
  });

  const args = [run.repo, run.stateDir, run.agentCommand, run.folder];
  const program = execa(process.execPath, [await usersProgram(), ...args], { env: run.env });
  onTestFinished(() => void program.kill('SIGKILL'));
  await Promise.race([program, run.reached('high-planner', 2)]);
  run.release('leave');
  expect(await program).toMatchObject({ stdout: '', stderr: '' });

  const seen = JSON.parse(readFileSync(join(run.folder, 'seen.json'), 'utf8'));
  expect(seen).toMatchObject({
    directive: expect.stringContaining('Directive 1'),
    badOrder: expect.stringMatching(/^bad input.*no directive 9/),
    handlers: [0, 0, 0],
    obstructed: { status: 'in_progress', waiting_for: 'auth' },
    listeners: 0,
    afterAborting: expect.stringContaining('AbortError'),
    afterLeaving: expect.stringContaining('was left'),
    standingStill: expect.stringContaining('nothing is running'),
    completed: { status: 'done', stopped_reason: 'completed', iterations_run: 1 },
    conflict: expect.stringMatching(/^bad input.*conflicting config: brief/),
    again: seen.completed,
    detached: { status: 'in_progress', run_id: seen.completed.run_id },
  });
  expect(seen.fromStart[0]).toBe('run_started');
  expect(seen.fromNow).not.toContain('run_started');
  expect(seen.fromNow.at(-1)).toBe('run_finished');
  expect(seen.fromStart.slice(-seen.fromNow.length)).toEqual(seen.fromNow);

  expect((await run.reached('high-planner', 4)).input.steering).toEqual(['Mind the rounding.']);
  const detached = await attachRun(run.stateDir);
  const result = detached.result();
  await detached.stop();
  expect(await detached.status()).toMatchObject({ stopped_reason: 'stopped', iterations_run: 2 });
  expect(await result).toEqual(await detached.status());
}, 420_000);
