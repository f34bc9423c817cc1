import { expect, test } from 'vitest';
import { isNewPart } from '../../../rules/gate/coverage.js';
import type { Part } from '../../../rules/gate/outcomes.js';

test('an old branch is not new just because its text is added elsewhere', () => {
  const before = 'def group(\n  valid=lambda t: True,\n): pass\n';
  const after = before.replace('):', '  other=lambda t: True,\n):');
  const branchAt = (line: number): Part => ({
    kind: 'branch',
    line: 1,
    span: [line, 18, line, 22],
  });

  expect([2, 3].map((line) => isNewPart(branchAt(line), after, before, after))).toEqual([
    false,
    true,
  ]);
});

test('an old assertion is not new just because a new test has the same lines', () => {
  const before = 'func TestA() {\nif err != nil { fail() }\n}\n';
  const after = before + before.replace('TestA', 'TestB');
  const at = (line: number): Part => ({ kind: 'assertion', line, span: [line, 0, line, 24] });

  expect([2, 5].map((line) => isNewPart(at(line), after, before, after))).toEqual([false, true]);
});
