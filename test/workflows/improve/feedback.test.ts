import { describe, expect, test } from 'vitest';
import { inTurn, verdict } from '../stub-run.js';
import { audit, stubImprove } from './stubs.js';

const improve = stubImprove();
const feedbackOf = (calls) => calls.map(({ feedback }) => feedback.join());

describe.concurrent('a team', () => {
  test('tells its planner of an invalid answer and of a rejected plan', async () => {
    const run = await improve({
      audits: [audit('a')],
      planner: [{ result: { kind: 'invalid', detail: 'no JSON' } }, {}],
      'plan-reviewer': [{ answer: { approved: false, feedback: 'Name the test.' } }, {}],
    });

    expect(await run.result()).toMatchObject({ stopped_reason: 'completed', merged: 1 });
    expect(feedbackOf(run.calls('a/planner'))).toEqual([
      '',
      expect.stringContaining('not valid'),
      expect.stringContaining('Name the test.'),
    ]);
  });

  test("tells its executor of the gate's refusal and of the reviewer's objection", async () => {
    const run = await improve(
      {
        audits: [audit('a')],
        'execution-reviewer': [{ answer: { approved: false, reasons: ['Too terse.'] } }, {}],
      },
      {},
      { judge: inTurn(verdict(false, 'test_half is gone'), verdict()) },
    );

    expect((await run.result()).head).toBe('base+a3');
    expect(feedbackOf(run.calls('a/executor'))).toEqual([
      '',
      expect.stringContaining('test_half'),
      expect.stringContaining('Too terse.'),
    ]);
    expect(run.calls('a/execution-reviewer')).toHaveLength(2);
  });

  test("uses its executor's kind of proof, if it is one, and tells the reviewer", async () => {
    const run = await improve(
      {
        audits: [audit('a')],
        executor: [{ by: 'hand' }, 'docs', null].map((proof) => ({
          answer: { summary: '', proof },
        })),
      },
      { exec_review_retries: 2 },
      {
        judge: ({ proof, head }) => {
          const result = verdict(head.endsWith('3'), 'no');
          return { ...result, verdict: { ...result.verdict, proof } };
        },
      },
    );
    await run.result();

    expect(run.inputs.judge.map(({ proof }) => proof)).toEqual(['fix', 'docs', 'docs']);
    expect(run.calls('a/executor').map(({ proof }) => proof)).toEqual([
      undefined,
      undefined,
      'docs',
    ]);
    expect(run.calls('a/execution-reviewer')).toMatchObject([{ proof: 'docs' }]);
    expect(run.inputs.stackChange[0].message).toContain('Cih-Proof: docs');
  });

  test('shows a retry its message, and lands the one that the reviewer saw', async () => {
    const [first, second] = ['Fix it', 'Fix all of it'].map((subject) => ({
      subject,
      body: 'Why.',
    }));
    const run = await improve(
      {
        audits: [audit('a')],
        executor: [first, second, 'a hash'].map((commit) => ({ answer: { summary: '', commit } })),
      },
      {},
      { judge: inTurn(verdict(false, 'no'), verdict(false, 'no'), verdict()) },
    );
    await run.result();

    const shown = run.calls('a/executor').map((call) => call.earlier_commit);
    expect(shown).toEqual([undefined, first, second]);
    const { message } = run.inputs.stackChange[0];
    expect(message).toMatch(/^Fix all of it\n\nWhy.\n\nCih-Proof/);
    expect(run.calls('a/execution-reviewer')[0].commit_message).toBe(message);
  });

  test('that fails leaves the others alone', async () => {
    const run = await improve(
      {
        audits: [audit('a', 'b', 'c')],
        'b/plan-reviewer': { answer: { approved: false, feedback: 'Never.' } },
        'c/executor': [
          { result: { kind: 'failed', detail: 'segfault' } },
          { answer: { summary: 'It cannot be done.', gave_up: true } },
        ],
      },
      { plan_review_retries: 1 },
    );

    expect(await run.result()).toMatchObject({ stopped_reason: 'completed', head: 'base+a1' });
    expect(run.calls('b/planner')).toHaveLength(2);
    expect(run.teams().results).toMatchObject([
      { team_id: 'a', passed: true, merged: true },
      { team_id: 'b', passed: false, reason: expect.stringContaining('Never.') },
      { team_id: 'c', passed: false, reason: expect.stringContaining('It cannot be done.') },
    ]);
    expect(run.ledger().map(({ state }) => state)).toEqual(['merged', 'cooldown', 'cooldown']);
  });
});

describe.concurrent('the merge queue', () => {
  const CONFLICT = { kind: 'conflict', commit: 'rest', reason: 'a conflict in NEWS.md' };

  test('sends a change that fails on the new base back to its executor', async () => {
    const failed = { kind: 'failed', reason: 'test_plus_two fails' };
    const checkLanding = inTurn(failed, { kind: 'passed', summary: '' });
    const run = await improve({ audits: [audit('a')] }, {}, { checkLanding });

    expect((await run.result()).head).toBe('base+a2');
    expect(run.calls('a/executor')[1]).toMatchObject({
      attempt: 2,
      feedback: [expect.stringContaining('test_plus_two')],
      request: { workspace: { start: 'base+a1' } },
    });
    expect(run.calls('a/planner')).toHaveLength(1);
    const { attempts } = run.body('iterations/iter-001/teams/a/attempts.json');
    expect(attempts.map(({ refused_by }) => refused_by)).toEqual([null, 'merge queue', null]);
  });

  test('rejects a conflict once the retries are used, and keeps the work on a ref', async () => {
    const stackChange = () => CONFLICT;
    const run = await improve(
      { audits: [audit('a')] },
      { integration_retries: 0 },
      { stackChange },
    );

    expect((await run.result()).merged).toBe(0);
    expect(run.teams().results).toMatchObject([
      { passed: true, rejected: true, reason: CONFLICT.reason },
    ]);
    const { branch } = run.body('iterations/iter-001/teams/a/execution.json');
    const { ref, commit } = run.inputs.clearAway[0].lastWork;
    expect([branch.endsWith(ref), commit]).toEqual([true, 'a1']);
  });

  test('rejects a change that the branch has already', async () => {
    const run = await improve(
      { audits: [audit('a')] },
      {},
      { stackChange: () => ({ kind: 'empty' }) },
    );

    expect((await run.result()).merged).toBe(0);
    expect(run.teams().results[0].reason).toContain('already');
  });

  test('tests the changes behind a cancelled one again without it', async () => {
    const run = await improve(
      {
        audits: [audit('a', 'b')],
        'b/execution-reviewer': { after: ['a is first'] },
      },
      {},
      {
        checkLanding({ commit }) {
          run.release('a is first');
          return commit === 'base+a1' ? new Promise(() => {}) : { kind: 'passed', summary: '' };
        },
        testAhead: () => void run.order({ type: 'cancel_team', team: 'a' }),
      },
    );

    expect((await run.result()).head).toBe('base+b1');
    expect(run.inputs.testAhead[0].commit).toBe('base+a1+b1');
    expect(run.inputs.checkLanding.at(-1).commit).toBe('base+b1');
  });
});
