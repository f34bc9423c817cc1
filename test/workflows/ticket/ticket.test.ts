import { describe, expect, test } from 'vitest';
import { BLOB, failure, inTurn, READY, stubJob, until, verdict } from '../stub-run.js';

const SECTIONS = 'technical_context requirements acceptance_criteria constraints references text';
const TICKET = {
  ...Object.fromEntries(SECTIONS.split(' ').map((section) => [section, ''])),
  ...{ title: 'Wrong hour', type: 'bug', priority: 'high', domain: 'reminders' },
  ...{ description: 'It is late.', files: [] },
};
const APPLIED = {
  kind: 'applied',
  files: 1,
};
const DOES_NOT_COMPILE = { kind: 'failed', errors: 'hour.ts: TS2322' };

const start = stubJob({
  config: {
    ...{ job: 'ticket', until: 'applied', ticket_file: '/ticket.md', ticket: TICKET },
    ...{ target_repo: '/repo', agent_command: 'agent' },
  },
  agent: ({ role, facts }) => ({
    name: role,
    answer:
      role === 'executor' ? { summary: 'Fixed.' } : { findings: '', plan: `Plan ${facts.attempt}` },
  }),
  activities: {
    prepareTicket: () => ({ ...READY, testCommand: 'test', compileCommand: 'tsc' }),
    consultSources: () => ({ sources: {}, listing: 'No sources.' }),
    followCheckout: ({ run, draft }) => ({ base: run.base, draft, conflict: null }),
    inspectChange: () => ({ kind: 'fit', files: ['hour.ts'], diff: BLOB }),
    compileCheck: () => ({ kind: 'passed' }),
    judge: () => verdict(),
    applyChange: () => APPLIED,
  },
});

async function ticket(...given: Parameters<typeof start>) {
  const run = await start(...given);
  let decided = 0;
  const checkpoints = () => run.events('waiting').filter(({ wait }) => wait?.hash);
  const checkpoint = async () => (await until(() => checkpoints()[decided])).wait;
  async function decide(decision: object) {
    const { hash } = await checkpoint();
    decided++;
    await run.order({ ...decision, hash });
  }
  return {
    ...run,
    checkpoint,
    approve: () => decide({ type: 'approve' }),
    reject: (feedback: string) => decide({ type: 'reject', feedback }),
  };
}

/** A run whose plan has been approved. */
async function developing(script = {}, settings = {}, activities = {}) {
  const run = await ticket(script, settings, activities);
  await run.approve();
  return run;
}

describe.concurrent("the plan's checkpoint", () => {
  test('sends a rejected plan back to the researcher, with the feedback', async () => {
    const run = await ticket({});
    await run.reject('Think of time zones.');
    await run.checkpoint();

    expect(run.status()).toMatchObject({ waiting_for: 'plan_approval', plan: 'Plan 2' });
    expect(run.calls('researcher')[1]).toMatchObject({
      rejected_plan: 'Plan 1',
      feedback: ['Think of time zones.'],
    });
  });

  test('is passed neither by a stale approval nor by a resume', async () => {
    const run = await ticket({});
    const { hash } = await run.checkpoint();
    await run.reject('Again.');
    const current = await run.checkpoint();

    await expect(run.order({ type: 'approve', hash })).rejects.toThrow('is stale');
    await run.order({ type: 'resume' });
    expect([run.status().checkpoint, run.calls('executor')]).toEqual([current.hash, []]);
  });

  test('ends a run of research alone, and a full run starts from there', async () => {
    const run = await ticket({}, { until: 'research' });
    expect(await run.result()).toMatchObject({ status: 'done', plan: 'Plan 1' });

    await run.restart({ until: 'applied' });
    expect((await run.checkpoint()).reason).toBe('plan_approval');
    expect(run.calls('researcher')).toHaveLength(1);
  });

  test('lifts a pause with its approval', async () => {
    const run = await ticket({});
    await run.checkpoint();
    await run.order({ type: 'pause' });
    await run.approve();

    expect((await run.checkpoint()).reason).toBe('change_approval');
  });
});

describe.concurrent('a change', () => {
  test('that does not compile goes back to the executor, unseen', async () => {
    const run = await developing(
      {},
      {},
      { compileCheck: inTurn(DOES_NOT_COMPILE, { kind: 'passed' }) },
    );
    await run.checkpoint();

    expect(run.calls('executor')[1].feedback.join()).toContain('TS2322');
    expect(run.events('proposed')).toMatchObject([{ proposal: { commit: 'executor2' } }]);
  });

  test('that never compiles fails the run', async () => {
    const run = await developing(
      {},
      { compile_retries: 1 },
      { compileCheck: () => DOES_NOT_COMPILE },
    );

    expect(await run.result()).toMatchObject({
      status: 'failed',
      stopped_detail: expect.stringContaining('TS2322'),
    });
    expect([run.calls('executor').length, run.events('proposed')]).toEqual([2, []]);
  });

  test('that failed the run is checked again on resume, with the corrected command and no new call', async () => {
    const compileCheck = ({ command }) =>
      command === 'tsc' ? DOES_NOT_COMPILE : { kind: 'passed' };
    const run = await developing({}, { compile_retries: 0 }, { compileCheck });
    await run.result();

    await run.restart({ compile_command: 'tsc -p app' });
    await run.checkpoint();
    expect(run.events('proposed')).toMatchObject([
      { proposal: { commit: 'executor1', summary: 'Fixed.', compile_command: 'tsc -p app' } },
    ]);
    expect(run.calls('executor')).toHaveLength(1);
  });

  test('that fails again on resume goes back to the executor, with the errors of now', async () => {
    const compileCheck = inTurn(
      DOES_NOT_COMPILE,
      { kind: 'failed', errors: 'TS1005' },
      { kind: 'passed' },
    );
    const run = await developing({}, { compile_retries: 0 }, { compileCheck });
    await run.result();

    await run.restart();
    expect((await run.reached('executor', 2)).feedback).toEqual([
      expect.stringContaining('TS1005'),
    ]);
  });

  test('whose compile command does not run waits for a corrected one', async () => {
    const compileCheck = ({ command }) =>
      command === 'tsc'
        ? { kind: 'unrunnable', cause: 'not found' }
        : { kind: 'passed', oldErrors: 'old.ts:1' };
    const run = await developing({}, {}, { compileCheck });
    await until(() => run.status().waiting_for === 'suite');

    await run.order({ type: 'limits', limits: { compile_command: 'make' } });
    await run.order({ type: 'resume' });
    await run.checkpoint();
    expect(run.events('proposed')[0].proposal).toMatchObject({
      compile_command: 'make',
      old_compile_errors: 'old.ts:1',
    });
  });

  test('is described as a whole after each rejection', async () => {
    const executor = [
      { answer: { summary: 'Used the local hour.' } },
      { answer: { summary: 'Added the unit test.' } },
      { answer: { summary: 'Renamed it.', commit: { subject: 'Fix', body: 'All of it.' } } },
    ];
    const run = await developing({ executor });
    await run.reject('Add a test.');
    await run.reject('Rename it.');
    await run.checkpoint();

    expect(run.calls('executor')[1].earlier_summary).toBe('Used the local hour.');
    expect(run.events('proposed').map(({ proposal }) => proposal.summary)).toEqual([
      'Used the local hour.',
      'Used the local hour.\n\nThen: Added the unit test.',
      'All of it.',
    ]);
  });

  test('that the executor gives up fails the run, and a resume says what it said', async () => {
    const run = await developing({
      executor: [{ answer: { gave_up: true, summary: 'Too hard.' } }, {}],
    });
    expect((await run.result()).stopped_detail).toContain('The executor gave up');

    await run.restart();
    expect((await run.reached('executor', 2)).feedback.join()).toContain('Too hard.');
  });

  test("that is rejected is made again, on the user's latest commit", async () => {
    const followCheckout = inTurn(
      { base: 'base', draft: 'base', conflict: null },
      { base: 'theirs', draft: 'rebased', conflict: null },
    );
    const run = await developing({}, {}, { followCheckout });
    await run.reject('Add the zone.');

    expect(await run.reached('executor', 2)).toMatchObject({
      feedback: ['Add the zone.'],
      request: { workspace: { base: 'theirs', start: 'rebased' } },
    });
    expect(run.inputs.applyChange).toEqual([]);
  });

  test('of an improvement that is no fix is judged as a refactor', async () => {
    const judge = ({ proof }) => verdict(proof === 'refactor');
    const run = await developing({}, { ticket: { ...TICKET, type: 'improvement' } }, { judge });
    await run.checkpoint();

    expect(run.events('proposed')[0].proposal.verdict.proven).toBe(true);
  });

  test.each([
    ["the user's edits", { kind: 'conflict', paths: [], reason: 'hour.ts is edited' }, 'is edited'],
    ['a stop', failure('Stopped', 'stopped'), 'stopped before the whole change was written'],
  ])('that is not written, for %s, waits for approval again', async (_, first, reason) => {
    const run = await developing({}, {}, { applyChange: inTurn(first, APPLIED) });
    await run.approve();
    expect((await run.checkpoint()).detail).toContain(reason);

    await run.approve();
    expect(await run.result()).toMatchObject({ status: 'done', applied: true });
    expect(run.calls('executor')).toHaveLength(1);
  });
});

test('an executor goes on from its edits after the budget has cut it off', async () => {
  const executor = [{ result: { kind: 'capped' }, usd: 4.5, commit: 'half' }, {}];
  const run = await developing({ usd: 0.1, executor }, { budget_usd: 5 });
  expect((await run.result()).stopped_reason).toBe('budget_exhausted');

  await run.restart({ budget_usd: 50 });

  expect((await run.reached('executor', 2)).request.workspace.start).toBe('half');
});
