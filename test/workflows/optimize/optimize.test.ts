import { describe, expect, test } from 'vitest';
import { cliJob } from '../../../cli/jobs.js';
import { mostDifferent } from '../../../rules/optimize/archive.js';
import { lineage } from '../../../views/optimize/champion.js';
import { BASELINE, edited, LOCAL_OPTIMUM, scoreOf } from '../../support/landscape.js';
import { BLOB, READY, stubJob, until } from '../stub-run.js';

// A candidate's commit is its score, and lower is better. The baseline scores 100.
const start = stubJob({
  config: {
    job: 'optimize',
    run_name: 'test',
    target_repo: '/problem',
    budget_usd: 50,
    max_iterations: 20,
    repeat_k: 1,
    eval_recency_iters: 4,
    iteration_timeout_seconds: 60,
    trials_per_iteration: 0,
  },
  agent: ({ facts }) => ({ name: facts.coder, answer: { summary: '' } }),
  activities: {
    prepareFleet: () => ({ ...READY, baseline: { id: '100', commit: '100', score: 100 } }),
    takeEntries: ({ parent, commit }) => ({
      entries: Number(commit)
        ? [{ id: commit, commit, parent, summary: '', diff: BLOB, trial: false }]
        : [],
      unchanged: null,
      problem: null,
    }),
    evaluate: ({ candidate }) => ({ kind: 'scored', score: Number(candidate.id), samples: [] }),
    challenge(sides) {
      const [champion, challenger] = [Number(sides.champion.id), Number(sides.challenger.id)];
      const kind = challenger < champion ? 'better' : 'not-better';
      return { kind, champion, challenger, gain: 1 - challenger / champion, rounds: 1 };
    },
    thinArchive: ({ archive }) => archive.map(({ id }) => id),
    discardCopies: () => {},
  },
});

/** Each coder has a list of steps, or of the scores that it hands in. */
function optimize({ usd = 0.1, strategies = [], ...coders }, settings = {}, activities = {}) {
  const entrypoints = { correctness: 'check {seed}', benchmark: 'score' };
  const script = Object.entries(coders).map(([id, steps]) => [
    id,
    steps.map((step) => (typeof step === 'number' ? { commit: `${step}` } : step)),
  ]);
  return start(
    { usd, ...Object.fromEntries(script) },
    {
      coders: Object.keys(coders).map((id) => ({
        id,
        model: 'own',
        adapter: 'cli_subprocess',
        command: 'coder',
      })),
      problem: { name: 'smallest', entrypoints, correctness: { seeds: [1] }, strategies },
      ...settings,
    },
    activities,
  );
}

const warnings = (run, coder: string) =>
  run
    .events('watchdog_acted')
    .filter(({ team }) => team === coder)
    .map(({ iteration, action }) => `${iteration} ${action}`);

describe.concurrent('a fleet', () => {
  test('crowns only gains, and ends at the target score', async () => {
    const run = await optimize({ a: [80, 90, 70] }, { target_score: 70 });

    expect(await run.result()).toMatchObject({
      stopped_reason: 'completed',
      champion_score: 70,
      promotions: 2,
      iterations_run: 3,
    });
    expect(run.calls().map(({ request }) => request.workspace.start)).toEqual(['100', '80', '80']);
  });

  test('evaluates a candidate once, whoever hands it in', async () => {
    const run = await optimize({ a: [50], b: [50] }, { max_iterations: 1 });

    expect((await run.result()).promotions).toBe(1);
    expect(run.inputs.evaluate).toHaveLength(1);
  });

  test('moves to untried strategies on a plateau, and ends when none is left', async () => {
    const strategies = ['by halves', 'by guessing'];
    const run = await optimize({ a: [101, 102], strategies }, { plateau_iterations: 1 });

    expect(await run.result()).toMatchObject({
      stopped_reason: 'converged',
      iterations_run: 2,
      promotions: 0,
    });
    expect(run.calls().map(({ strategy }) => strategy)).toEqual(strategies);
  });

  test('lets the first coder go alone under a tight budget', async () => {
    const run = await optimize({ usd: 1.5, a: [90], b: [90], c: [90], d: [90] }, { budget_usd: 2 });

    expect(await run.result()).toMatchObject({
      stopped_reason: 'budget_exhausted',
      spend_usd: 1.5,
      champion_score: 90,
    });
  });

  test("stops at the coders' budget, and resumes when that is raised", async () => {
    const run = await optimize(
      { usd: 1, a: [90, 80, 70] },
      { coder_budget_usd: 2.5, target_score: 70 },
    );
    expect(await run.result()).toMatchObject({
      stopped_reason: 'budget_exhausted',
      stopped_detail: expect.stringContaining('--coder-budget-usd'),
      spend_usd: 2,
      champion_score: 80,
    });

    await run.restart({ coder_budget_usd: 9 });
    expect(await run.result()).toMatchObject({
      stopped_reason: 'completed',
      spend_usd: 3,
      promotions: 3,
    });
  });
});

describe.concurrent('the watchdog nudges and then ends a coder that', () => {
  test.each([
    ['repeats itself', [50], ['2 nudged', '3 ended']],
    ['hands in nothing', [{}], ['2 nudged', '3 nudged', '4 ended']],
  ])('%s', async (_, steps, expected) => {
    const run = await optimize({ a: steps });

    expect((await run.result()).stopped_reason).toBe('converged');
    expect(warnings(run, 'a')).toEqual(expected);
    expect(run.calls()[2].feedback.join()).toContain('watchdog nudges');
  });

  test('runs over time, and the others go on', async () => {
    const overtime = { result: { kind: 'failed', detail: 'it ran over time', overtime: true } };
    const run = await optimize(
      { sleeper: [overtime], honest: [90, 80, 50] },
      { max_iterations: 3 },
    );

    expect(await run.result()).toMatchObject({ iterations_run: 3, champion_score: 50 });
    expect(warnings(run, 'sleeper')).toEqual(['1 nudged', '2 ended']);
  });
});

test('a coder that meets a usage limit goes on from its edits', async () => {
  const limited = { commit: 'half', result: { kind: 'limited', detail: 'limit', until: 1 } };
  const run = await optimize({ a: [limited, 90] }, { max_iterations: 1 });
  await run.result();

  expect(run.calls('a')[1].request.workspace).toMatchObject({ base: '100', start: 'half' });
});

describe.concurrent('at a local optimum', () => {
  // One of the seeds of bench/archive.ts, which gives the rate over all of them.
  const SEED = 44;
  const source = ({ id, score }) => ({ id, score, text: id });
  const landscape = {
    prepareFleet: () => ({
      ...READY,
      baseline: { id: BASELINE, commit: BASELINE, score: scoreOf(BASELINE) },
    }),
    takeEntries({ parent, commit: call }) {
      const id = edited(parent, `${SEED} ${call}`);
      const entries = [{ id, commit: id, parent, summary: '', diff: BLOB, trial: false }];
      return { entries, unchanged: null, problem: null };
    },
    evaluate: ({ candidate }) => ({ kind: 'scored', score: scoreOf(candidate.id), samples: [] }),
    challenge(sides) {
      const [champion, challenger] = [scoreOf(sides.champion.id), scoreOf(sides.challenger.id)];
      const kind = challenger < champion ? 'better' : 'not-better';
      return { kind, champion, challenger, gain: 1 - challenger / champion, rounds: 1 };
    },
    thinArchive: ({ lab, champion, archive, size }) =>
      mostDifferent(source(champion), archive.map(source), size, lab.problem),
  };
  const search = (settings: object) =>
    optimize(
      { 'coder-0': [{}] },
      { repeat_k: 9, eval_recency_iters: 20, plateau_iterations: 6, ...settings },
      landscape,
    );

  test('the champion alone stays there', async () => {
    const run = await search({ archive_size: 0 });

    expect(await run.result()).toMatchObject({
      stopped_reason: 'converged',
      champion_score: LOCAL_OPTIMUM,
      iterations_run: 6,
    });
  });

  test('the archive leads out, through candidates that lost', async () => {
    const run = await search({ target_score: LOCAL_OPTIMUM - 1 });

    expect((await run.result()).stopped_reason).toBe('completed');
    const outcomes = lineage(run.view()).map(({ outcome }) => outcome);
    expect(outcomes.join()).toMatch(/^(not-better,)+promoted$/);
  });
});

describe.concurrent('on a plateau', () => {
  test('coders start from losers, and every third combines one with the champion', async () => {
    const run = await optimize(
      { a: [110, 150], b: [120, 160], c: [130, 170] },
      { plateau_iterations: 2 },
    );

    expect(await run.result()).toMatchObject({ stopped_reason: 'converged', iterations_run: 2 });
    const second = ['a', 'b', 'c'].map((id) => run.calls(id)[1]);
    expect(second.map(({ request }) => request.workspace.base)).toEqual(['110', '120', '100']);
    expect(second.map(({ exploration }) => exploration.kind)).toEqual([
      'develop',
      'develop',
      'combine',
    ]);
  });

  test('the run goes on only while a loser keeps improving', async () => {
    const run = await optimize({ a: [150, 140, 130, 135, 120] }, { plateau_iterations: 2 });

    expect(await run.result()).toMatchObject({ stopped_reason: 'converged', champion_score: 100 });
    expect(run.calls().map(({ request }) => request.workspace.base)).toEqual([
      '100',
      '150',
      '140',
      '130',
    ]);
  });
});

describe.concurrent('a coder', () => {
  const rowsOf = (run) => cliJob(run.view()).rows(run.view(), new Map());
  const never = () => new Promise(() => {});

  test('that is cancelled takes no further turn, and the others go on', async () => {
    const run = await optimize(
      { stuck: [{ after: ['never'] }], b: [90, 80] },
      { max_iterations: 2 },
    );
    await run.reached('stuck');
    await run.order({ type: 'cancel_team', team: 'stuck' });
    await expect(run.order({ type: 'cancel_team', team: 'stuck' })).rejects.toThrow(
      /no coder stuck .*: b$/,
    );

    expect(await run.result()).toMatchObject({
      stopped_reason: 'max_iterations',
      champion_score: 80,
    });
    expect(run.calls('stuck')).toHaveLength(1);
    expect(rowsOf(run)[0]).toMatchObject({ end: 'cancelled', title: 'cancelled' });
  });

  test("is queued behind another's evaluation, which a cancel ends", async () => {
    const evaluate = ({ candidate: { id } }) =>
      id === '50' ? never() : { kind: 'scored', score: Number(id), samples: [] };
    const run = await optimize(
      { a: [50], b: [{ commit: '90', after: ['judging'] }] },
      { max_iterations: 1 },
      { evaluate },
    );
    await until(() => run.events('judging_started').length > 0);
    run.release('judging');
    await until(() => run.events('submitted').length === 2);

    expect(rowsOf(run).map(({ stage }) => stage)).toEqual(['evaluating', 'queued']);
    expect(cliJob(run.view()).diffTargets(run.view()).named).toContainEqual(
      expect.objectContaining({ word: 'b', from: '100', to: '90' }),
    );
    await run.order({ type: 'cancel_team', team: 'a' });
    expect((await run.result()).champion_score).toBe(90);
  });

  test("loses the last iteration's remark when it starts again", async () => {
    const crash = { result: { kind: 'failed', detail: 'it crashed' } };
    const run = await optimize({ a: [crash, { after: ['never'] }] });
    await until(() => run.events('coder_started').length === 2);

    expect(run.events('coder_finished')[0].trouble).toBe('it crashed');
    expect(rowsOf(run)).toMatchObject([{ stage: 'coding', title: '' }]);
    await run.order({ type: 'cancel_team', team: 'a' });
    await run.result();
  });

  test('that was the last one stops the run when cancelled, and a resume brings it back', async () => {
    const run = await optimize({ a: [{ after: ['never'] }, 90] }, { target_score: 90 });
    await run.reached('a');
    await run.order({ type: 'cancel_team', team: 'a' });
    expect((await run.result()).stopped_reason).toBe('stopped');

    await run.restart({});
    expect(await run.result()).toMatchObject({ stopped_reason: 'completed', champion_score: 90 });
    expect(rowsOf(run)).toMatchObject([{ stage: 'waiting' }]);
  });
});
