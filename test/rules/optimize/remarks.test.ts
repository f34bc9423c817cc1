import { expect, test } from 'vitest';
import { scoreIn } from '../../../rules/noise.js';
import { addLesson } from '../../../rules/optimize/judgements.js';
import { combineRemarks, remarksIn } from '../../../rules/optimize/remarks.js';

test('a metric that Python prints as NaN or Infinity costs neither the score nor the others', () => {
  const line =
    '{"score": 2, "metrics": {"a": NaN, "b": -Infinity, "c": 1, "d": "7"}, "feedback": "\\"NaN\\" at 3"}';

  expect(scoreIn(line)).toBe(2);
  expect(remarksIn(line, [])).toEqual({ metrics: { c: 1 }, feedback: '"NaN" at 3' });
  expect(scoreIn('{"score": Infinity}')).toBeNull();
});

test('the median of the largest number is finite', () => {
  const metrics = { worst: Number.MAX_VALUE };
  expect(combineRemarks([{ metrics }, { metrics }])).toEqual({ metrics });
});

test("the record keeps each coder's last result, however many come after it", () => {
  const state = { iteration: 1, judged: [], lessons: [] };
  for (const coder of ['a', 'a', ...Array(50).fill('b')])
    addLesson(state, coder, { id: '', summary: '' }, { outcome: 'failed', reason: '' });

  expect(state.lessons.map(({ coder }) => coder)).toEqual(['a', ...Array(40).fill('b')]);
});
