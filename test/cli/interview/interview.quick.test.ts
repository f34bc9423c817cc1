import fc from 'fast-check';
import { expect, test } from 'vitest';
import { confirm, interview } from '../../../cli/interview/interview.js';
import { summaryOf } from '../../../cli/interview/summary.js';
import { resolveConfig } from '../../../config/settings.js';

const PLACES = { target_repo: '/nowhere/repo', state_dir: '/nowhere/state' };

/** Gives these answers in turn, and a bare Enter from then on. */
function person(...answers: string[]) {
  const asked: string[] = [];
  const told: string[] = [];
  return {
    ...{ asked, told },
    tell: (text: string) => told.push(text),
    ask: async (question: string) => answers[asked.push(question) - 1] ?? '',
  };
}

test.each([
  ['low', 3],
  ['medium', 6],
  ['high', 10],
])('depth %s asks %i questions, and Enter leaves each default', async (depth, most) => {
  const user = person();
  expect(await interview({}, depth, user)).toEqual({ mode: 'until-converged' });
  expect(user.asked).toHaveLength(most);
});

test('answers are taken as people type them, and all show in the summary', async () => {
  const paths = 'vendor/**, *.{c,h}';
  const user = person(
    'tests, docs,',
    '3 iterations',
    'High',
    '$20',
    '1h 30m',
    'Fewer bugs',
    paths,
    '8',
  );
  const settings = await interview({}, 'high', user);

  expect(settings).toEqual({
    focus_areas: ['tests', 'docs'],
    mode: 'fixed-N',
    iterations: 3,
    value_threshold: 0.7,
    budget_usd: 20,
    max_duration: 5400,
    brief: 'Fewer bugs',
    forbidden_paths: ['vendor/**', '*.{c,h}'],
    budget_cap: 8,
  });
  expect(user.asked, 'nothing about convergence in a fixed run').toHaveLength(8);
  const summary = summaryOf(resolveConfig({ ...settings, ...PLACES }));
  for (const part of [
    'tests, docs',
    '3 iterations',
    '0.7',
    '$20.00, 90 minutes, 8 changes',
    paths,
  ]) {
    expect(summary).toContain(part);
  }
});

test('what flags answer is not asked', async () => {
  const user = person('0.9');
  const given = { focus_areas: ['docs'], iterations: 2 };
  expect(await interview(given, 'low', user)).toEqual({
    ...given,
    mode: 'fixed-N',
    value_threshold: 0.9,
  });
  expect(user.asked).toEqual([expect.stringContaining('worth')]);
});

test('go ends the questions', async () => {
  const user = person('speed', 'Go');
  expect(await interview({}, 'high', user)).toEqual({
    focus_areas: ['speed'],
    mode: 'until-converged',
  });
  expect(user.asked).toHaveLength(2);
});

test('a bad answer is asked again, with a hint', async () => {
  const user = person('', '0', 'many', '2', '7', '0.4', '-1', '5', '8', '8h');
  expect(await interview({}, 'medium', user)).toEqual({
    mode: 'fixed-N',
    iterations: 2,
    value_threshold: 0.4,
    budget_usd: 5,
    max_duration: 8 * 3600,
  });
  expect(user.told.filter((text) => text.startsWith('Give'))).toHaveLength(5);
});

test('any answers come to a valid config', async () => {
  const typical = fc.constantFrom('', '1', '0', '30', '0.5', '2h', ',', 'null', 'until-converged');
  const answers = fc.array(fc.oneof(typical, fc.string()), { maxLength: 14 });
  const property = fc.asyncProperty(answers, async (typed) => {
    const settings = await interview({}, 'high', person(...typed));
    expect(() => resolveConfig({ ...settings, ...PLACES })).not.toThrow();
  });
  await fc.assert(property, { seed: 5, numRuns: 100 });
});

test('only a yes confirms', async () => {
  expect(await confirm('', person('perhaps', 'No'))).toBe(false);
  expect(await confirm('', person('perhaps', 'Y'))).toBe(true);
});
