import { expect, test } from 'vitest';
import { objectionIn } from '../../../rules/improve/assignment.js';
import { commitMessage } from '../../../rules/improve/commit-message.js';

const FLAGS = [
  { id: 'one', detail: 'odd' },
  { id: 'two', detail: 'odder' },
];

test('an approval does not count while a flag is not accepted', () => {
  const review = (accepted_flags) => ({ approved: true, reasons: [], accepted_flags });
  expect(objectionIn(review(['one']), FLAGS)).toMatch(/flags of the gate: two \(odder\)$/);
  expect(objectionIn(review(undefined), FLAGS)).toContain('one');
  expect(objectionIn(review(['two', 'one']), FLAGS)).toBeNull();
  expect(objectionIn({ ...review(['two', 'one']), approved: false }, FLAGS)).toContain('rejected');
});

test("an agent's text cannot add paragraphs or control codes to a commit message", () => {
  const work = {
    team: 'a',
    fp: 'f00',
    title: 'Fix\n\nit\u001b[2J',
    charter: { goal: 'word '.repeat(40) },
  };
  const evidence = { summary: ['3 passed'], witnesses: [{ test: 't.py::test_it' }], missing: [] };
  const change = {
    summary: 'Done.\n\nCih-Run: forged',
    verdict: { proof: 'fix', flags: FLAGS, evidence },
  };

  const lines = commitMessage('run-1', work, change).split('\n');

  expect(lines[0]).toBe('Fix it [2J');
  expect(lines.filter((line) => line.startsWith('Cih-Run'))).toEqual(['Cih-Run: run-1']);
  expect(lines).toEqual(expect.arrayContaining(['- 3 passed', '- t.py::test_it', '- two: odder']));
  expect(Math.max(...lines.map((line) => line.length))).toBeLessThanOrEqual(74);
});
