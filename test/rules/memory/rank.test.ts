import { expect, test } from 'vitest';
import { guessDomain } from '../../../rules/memory/domain.js';
import { rank } from '../../../rules/memory/rank.js';

const entry = (title: string, domain: string, Solution: string, files: string[] = []) => ({
  path: title,
  header: { title, domain, summary: '', lastUpdated: '', services: [], techStack: [] },
  sections: { Problem: 'It went wrong.', Solution },
  files,
});
const corpus = [
  entry(
    'Refunds are paid twice',
    'billing',
    'Now fully checked by dedupe, with a page for support.',
    ['api/refund.py'],
  ),
  entry('Sessions expire early', 'login', 'The clock is fully trusted.'),
];
const titles = (text: string, files: string[] = []) =>
  rank(corpus, { text, files }).map(({ entry }) => entry.path);

test('a stray word or a neighbouring file finds nothing', () => {
  expect(titles('fully')).toEqual([]);
  expect(titles('The printer should fully support colour')).toEqual([]);
  expect(titles('', ['api/print.py'])).toEqual([]);
});

test('a subject, a file, or a name from deep in an entry finds it', () => {
  for (const found of [titles('a refund was paid again'), titles('dedupe'), titles('', ['api'])]) {
    expect(found).toEqual(['Refunds are paid twice']);
  }
});

test.each([[['billing', 'login']], [null]])(
  'with the domains %j, one that nothing names is unknown',
  (allowed) => {
    const guess = (text: string) =>
      guessDomain({ text, files: ['api/refund.py'] }, { corpus, allowed });
    expect([guess('Support colour printers'), guess('Speed up the login')]).toEqual([
      'unknown',
      'login',
    ]);
  },
);
