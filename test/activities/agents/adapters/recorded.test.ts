import { expect, it } from 'vitest';
import { callAgent } from '../../../../activities/agents/call.js';
import { checkAgents } from '../../../../activities/agents/check.js';
import { charter, configWith, newRun, sharedRun } from '../../../support/agent-call.js';
import { newScope, scratch, writeFiles } from '../../../support/scratch.js';

const PATCH = '--- a/greeting.txt\n+++ b/greeting.txt\n@@ -1 +1 @@\n-helo\n+hello\n';

const runWith = sharedRun();

function playing(takes: Record<string, object | string>, files?: Record<string, string>) {
  const recording = scratch();
  for (const [name, take] of Object.entries(takes)) {
    writeFiles(recording, { [name]: typeof take === 'string' ? take : JSON.stringify(take) });
  }
  const settings = { agent: 'recorded', recording } as const;
  return files ? newRun(settings, files) : runWith(settings);
}

it("prefers the charter's own answer, and the attempt's own", async () => {
  const { call } = await playing({
    'executor.json': { summary: 'any' },
    'fix/executor.json': { summary: 'fix' },
    'fix/executor.2.json': { summary: 'fix, again', cost_usd: 0.5 },
  });
  const play = (facts: object) => callAgent(call('executor', facts), newScope());

  expect(await play({ charter: { ...charter, id: 'other' } })).toMatchObject({
    answer: { summary: 'any' },
    cost: { kind: 'billed', usd: 0 },
  });
  expect(await play({ attempt: 3 })).toMatchObject({ answer: { summary: 'fix' } });
  expect(await play({ attempt: 2 })).toMatchObject({
    answer: { summary: 'fix, again' },
    cost: { usd: 0.5 },
  });
});

it('numbers audits by iteration', async () => {
  const { call } = await playing({ 'high-planner.2.json': { opportunities: [], charters: [] } });
  const audit = (iteration: number) => callAgent(call('high-planner', { iteration }), newScope());

  expect(await audit(2)).toMatchObject({ kind: 'answered' });
  expect(await audit(1)).toMatchObject({
    kind: 'blocked',
    detail: expect.stringContaining('no answer for the high-planner'),
  });
});

it('writes, removes and patches files, and can do so twice', async () => {
  const files = { 'sub/new.txt': 'new\n', 'old.txt': null };
  const { call, inClone, base } = await playing(
    { 'executor.json': { summary: 'done', files }, 'executor.patch': PATCH },
    { 'old.txt': 'old\n' },
  );

  const first = await callAgent(call('executor'), newScope());
  if (first.kind !== 'answered') return expect.unreachable(first.kind);
  const second = await callAgent(call('executor', {}, first.commit), newScope());

  expect(inClone('diff', '--name-status', base, first.commit)).toBe(
    'M\tgreeting.txt\nD\told.txt\nA\tsub/new.txt',
  );
  expect(second).toHaveProperty('answer', { summary: 'done' });
});

it('gives up on a patch that does not apply', async () => {
  const { call } = await playing(
    { 'executor.json': { summary: 'done' }, 'executor.patch': PATCH },
    { 'greeting.txt': 'howdy\n' },
  );

  expect(await callAgent(call('executor'), newScope())).toMatchObject({
    answer: { gave_up: true },
  });
});

it.each([
  [{ summary: '', files: { '../escape': '' } }, 'outside the workspace'],
  [{ summary: '', latency_seconds: 'long' }, 'latency_seconds must be number'],
  ['{"summary": ', 'executor.json is not a recorded answer'],
])('names the fault in a bad recording (%#)', async (take, fault) => {
  const { call } = await playing({ 'executor.json': take });

  expect(await callAgent(call('executor'), newScope())).toMatchObject({
    kind: 'blocked',
    detail: expect.stringContaining(fault),
  });
});

it('refuses a folder that is no recording before the run starts', async () => {
  const settings = configWith({ agent: 'recorded', recording: scratch() });

  await expect(checkAgents({ settings }, newScope())).rejects.toThrow('has no high-planner.json');
});
