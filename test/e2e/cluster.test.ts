import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { shellWord } from '../../rules/text.js';
import { identify } from '../../system/process-identity.js';
import { cih, startCih, until } from '../support/cih.js';
import { needs } from '../support/needs.js';
import { audit, FIXES } from '../support/project.js';
import { ONE_ITERATION, scriptedRun } from '../support/scripted-run.js';
import { testServer } from '../support/server.js';
import { tlsGateway } from '../support/tls-gateway.js';

// Half a dozen processes share the cores, beside the other test files.
vi.setConfig({ testTimeout: 420_000 });

async function startWorker(name: string, env: Record<string, string>) {
  const worker = startCih(['worker'], { env: { ...env, WORKER: name, CIH_SANDBOX: 'off' } });
  await until(() => worker.output.stderr);
  expect(worker.output.stderr).toContain('Working on task queue cih');
  return { ...worker, name };
}

/** A run whose executors wait until `go` is released, and whose agents note the worker that ran them. */
function heldRun(address: string, ...teams: ('a' | 'b' | 'c')[]) {
  const held = teams.map((id) => [`${id}/executor`, { ...FIXES[`${id}/executor`], after: ['go'] }]);
  const run = scriptedRun({ cost: 0.1, audits: [audit(...teams)], ...Object.fromEntries(held) });
  const notes = join(run.folder, 'workers');
  const agent = `echo "$CIH_ROLE $WORKER" >> ${shellWord(notes)}; ${run.agentCommand}`;
  const flags = ['--address', address, '--no-worker', '--agent-command', agent];

  return {
    ...run,
    done: run.start(...ONE_ITERATION, ...flags).done,
    executing: () => Promise.all(teams.map((id) => run.reached(`${id}/executor`))),
    /** The worker of each call in a role that matches, in order. */
    workersOf: (role: RegExp) =>
      readFileSync(notes, 'utf8')
        .split('\n')
        .map((line) => line.split(' '))
        .flatMap(([noted = '', worker = '']) => (role.test(noted) ? worker : [])),
  };
}

test("workers split a run's teams, serve a second run, and take over from a killed one", async () => {
  const { address } = await testServer();
  const names = ['one', 'two', 'three'];
  const workers = await Promise.all(
    names.map((name) => startWorker(name, { TEMPORAL_ADDRESS: address })),
  );
  const first = heldRun(address, 'a', 'b', 'c');
  const second = scriptedRun({ 'high-planner': { after: ['go'] } });
  const secondDone = second.run(...ONE_ITERATION, '--address', address, '--no-worker');
  await Promise.all([first.executing(), second.reached('high-planner')]);

  const [busy] = first.workersOf(/executor/);
  const lost = first.workersOf(/executor/).filter((name) => name === busy).length;
  const agents = first.calls().filter((call) => call.name.endsWith('executor'));
  workers.find(({ name }) => name === busy)?.child.kill('SIGKILL');
  await until(() => first.workersOf(/executor/).length === 3 + lost);
  expect(agents.filter(({ pid }) => identify(pid))).toHaveLength(3 - lost);
  first.release('go');
  second.release('go');

  const results = await Promise.all([first.done, secondDone]);
  expect(results.map(({ json }) => [json.status, json.merged])).toEqual([
    ['done', 3],
    ['done', 0],
  ]);
  expect(first.subjects(results[0].json.branch).sort()).toEqual(['Fix a', 'Fix b', 'Fix c']);
  expect(first.finished()).toEqual([...new Set(first.finished())]);
  expect(names).toEqual(expect.arrayContaining(first.workersOf(/./)));
  expect(existsSync(join(first.stateDir, 'temporal', 'history.db'))).toBe(false);

  // Before the kill, so it is sharing and not taking over.
  const shared = [...first.workersOf(/^plan/), ...first.workersOf(/executor/).slice(0, 3)];
  expect(new Set(shared).size).toBeGreaterThan(1);
});

describe.runIf(needs('openssl'))('behind mutual TLS and an API key', () => {
  const API_KEY = 'a-key-made-up-for-this-test';

  test('a run and a worker get through, and the key is written to no file', async () => {
    const { env, calls } = await tlsGateway((await testServer()).address, API_KEY);
    await startWorker('one', env);
    const run = scriptedRun({});
    Object.assign(run.env, env);

    const { json } = await run.run(...ONE_ITERATION, '--no-worker');

    expect(json).toMatchObject({ status: 'done', iterations_run: 1 });
    expect(calls.filter(({ admitted }) => !admitted)).toEqual([]);
    expect(calls.map(({ method }) => method)).toEqual(
      expect.arrayContaining(['StartWorkflowExecution', 'PollActivityTaskQueue']),
    );
    const files = readdirSync(run.stateDir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name));
    expect(files.filter((file) => readFileSync(file).includes(API_KEY))).toEqual([]);
  });

  test('a wrong key, or a server that is not trusted, is refused with the cause', async () => {
    const { env, calls } = await tlsGateway((await testServer()).address, API_KEY);

    const untrusted = await cih(['worker'], {
      env: { ...env, TEMPORAL_TLS_SERVER_CA_CERT_PATH: '' },
    });
    expect(untrusted).toMatchObject({ status: 1, stderr: expect.stringMatching(/certificate/i) });
    expect(calls).toEqual([]);

    const run = scriptedRun({});
    Object.assign(run.env, env, { TEMPORAL_API_KEY: 'wrong' });
    for (const flags of [[], ['--no-worker']]) {
      const refused = await run.run(...ONE_ITERATION, ...flags);
      expect(refused).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('unknown API key'),
      });
    }
    expect(run.calls()).toEqual([]);
  });
});
