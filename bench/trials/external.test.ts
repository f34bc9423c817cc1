import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { signalProcess } from '../../activities/process/tree.js';
import { readView } from '../../state/journal.js';
import { lockHolder } from '../../state/lock.js';
import { statePaths } from '../../state/paths.js';
import { runsHere } from '../../system/process-identity.js';
import { cih, until } from '../../test/support/cih.js';
import { audit, FIXES, PROJECT } from '../../test/support/project.js';
import { git, newRepo } from '../../test/support/repo.js';
import { scratch, writeFiles } from '../../test/support/scratch.js';
import { ONE_ITERATION } from '../../test/support/scripted-run.js';
import { publishedServer } from '../../workers/server/address.js';

const ANSWERS = {
  planner: { tasks: [{ title: 'Fix it' }] },
  'plan-reviewer': { approved: true, feedback: '' },
  executor: { summary: 'Fixed.' },
};

/** A scoped run, and a host's commands on it. Its detached owner is ended with the test. */
async function hosted() {
  const repo = newRepo(PROJECT);
  const stateDir = join(scratch(), 'state');
  const command = (...args: string[]) => cih([...args, '--state-dir', stateDir, '--json']);

  const endOwner = async (signal: NodeJS.Signals) => {
    const owner = await lockHolder(statePaths(stateDir).owner);
    if (owner) signalProcess(owner.pid, signal);
    await expect.poll(() => owner && runsHere(owner), { timeout: 60_000 }).toBeFalsy();
    return owner;
  };
  onTestFinished(async () => void (await endOwner('SIGTERM')));

  const flags = ['--target-repo', repo, '--agent', 'external', ...ONE_ITERATION];
  const scoped = (await command('write-run-json', ...flags)).json;
  const next = (...args: string[]) => command('agent', 'next', ...args);
  return {
    ...{ repo, stateDir, scoped, command, next, endOwner },
    done: (id: string, answer: object) =>
      command('agent', 'done', id, '--answer', JSON.stringify(answer)),
    calls: (...args: string[]) =>
      until(async () => {
        const { calls, ended } = (await next(...args)).json;
        expect(ended).toBe(false);
        return calls.length > 0 && calls;
      }),
  };
}

test('a host drives a whole run, across a kill of its owner', async () => {
  const run = await hosted();

  const [first] = await run.calls();
  expect(first).toMatchObject({ role: 'high-planner', writable: false, handed_out_before: 0 });
  expect(first.answer_schema.required).toEqual(['opportunities', 'charters']);
  expect(readFileSync(first.prompt_file, 'utf8')).toBe(first.prompt);

  const invalid = await run.done(first.id, { opportunities: [] });
  expect([invalid.status, invalid.stderr]).toEqual([
    2,
    expect.stringMatching(/charters is missing/),
  ]);

  await run.done(first.id, { ...audit('a', 'b'), cost_usd: 0.25 });

  // The host holds on to one team's call, and is given only the other's from then on.
  const [held] = await run.calls('--working-on', 'iter-001.teams.a.1-planner');
  const others = ['--working-on', held.id];
  for (const role of ['planner', 'plan-reviewer']) {
    const calls = await run.calls(...others);
    expect(calls.map((call) => call.role)).toEqual([role]);
    await run.done(calls[0].id, ANSWERS[role]);
  }

  const [executor] = await run.calls(...others);
  writeFiles(executor.workspace, FIXES['a/executor'].files);
  expect(await run.endOwner('SIGKILL')).not.toBeNull();
  expect((await run.done(executor.id, ANSWERS.executor)).json.outcome).toBe('accepted');
  expect(await lockHolder(statePaths(run.stateDir).owner)).not.toBeNull();

  const [review] = await run.calls(...others);
  expect(await run.calls('--working-on', review.id)).toEqual([
    { ...held, prompt: expect.stringContaining(held.prompt), handed_out_before: 1 },
  ]);
  await run.command('stop', '--team', 'b');
  const accepted_flags = review.input.flags.map((flag) => flag.id);
  await run.done(review.id, { approved: true, reasons: [], accepted_flags });

  const end = await until(async () => {
    const { json } = await run.next();
    return json.ended && json;
  });
  expect(end).toMatchObject({
    calls: [],
    run_id: run.scoped.run_id,
    status: 'done',
    stopped_reason: 'completed',
    merged: 1,
    spend_usd: 0.25,
  });
  expect(git(run.repo, 'show', `${end.branch}:lib/a.py`)).toContain('n * 2');
  expect((await readView(run.stateDir))?.spend.lost_calls).toBe(0);

  await until(async () => !(await lockHolder(statePaths(run.stateDir).owner)));
  expect((await run.done(held.id, ANSWERS.planner)).json.outcome).toBe('withdrawn');
  expect(await lockHolder(statePaths(run.stateDir).owner)).toBeNull();
  expect(await publishedServer(run.stateDir)).toBeNull();
});
