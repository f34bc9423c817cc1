import { expect, it } from 'vitest';
import { checkAnswer } from '../../../activities/agents/answer.js';
import { charter } from '../../support/agent-call.js';

it('keeps keys that the schema does not know, but not the cost', () => {
  const audit = { opportunities: [], charters: [{ ...charter, hint: 'own' }] };

  expect(checkAnswer('high-planner', { ...audit, cost_usd: 1 })).toEqual({
    valid: true,
    value: audit,
  });
});

it.each([
  [{ approved: 'yes' }, ['feedback is missing', 'approved must be boolean, got "yes"']],
  [[], ['the answer must be a JSON object']],
  [{ approved: true, feedback: 'é'.repeat(140_000) }, [expect.stringContaining('256 KB')]],
  [
    { approved: true, more: JSON.parse(`${'['.repeat(50_000)}${']'.repeat(50_000)}`) },
    ['the answer is nested more than 64 levels deep'],
  ],
])('says what is wrong with a bad answer (%#)', (answer, problems) => {
  expect(checkAnswer('plan-reviewer', answer)).toEqual({ valid: false, problems });
});
