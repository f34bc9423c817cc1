import { expect, test } from 'vitest';
import { asSectionBody, sectionsOf, withoutCode } from '../../rules/markdown.js';

test.each([
  ['closing #s', '## A ##\n### B:\n', ['A']],
  ['fenced code', '````\n```\n## No\n````\n\n\n~~~sh\n# No\n~~~ \n## A', ['A']],
  ['a fence that stays open', '## A\n```\n## No', ['A']],
  ['inline code with three backticks', '```a``` b\n## A', ['A']],
  ['indented code and issue numbers', '    ## No\n#12 is fixed\n## A', ['A']],
  ['HTML on the line above', '<img src="a.png">\n## A', ['A']],
  ['fences that are indented unevenly', '1. a\n   ```\n# No\n     ```\n## A', ['A']],
  ['a very long fence at its end', `## A\na\n${'~'.repeat(500_000)}`, ['A']],
  ['deep quotes and lists', `${'> '.repeat(20_000)}a\n${'- '.repeat(20_000)}a\n## A`, ['A']],
])('finds the headings in text with %s', (_, markdown, headings) => {
  expect(sectionsOf(markdown, 2).map(({ heading }) => heading)).toEqual(['', ...headings]);
});

test('a section has its line number, and its text as it was written', () => {
  expect(sectionsOf('[a]: b\n\n```\n```\n# A\n\n- c\n\td\n\n\n# B')).toEqual([
    { heading: '', line: 0, text: '[a]: b\n\n```\n```' },
    { heading: 'A', line: 4, text: '- c\n\td' },
    { heading: 'B', line: 10, text: '' },
  ]);
});

test.each([
  ['## A\n```\n## B\n```', '\\## A\n```\n## B\n```'],
  ['A\n---\n~~~~ sh\nopen', 'A\n\\---\n~~~~ sh\nopen\n~~~~'],
])('%j cannot leave its section', (markdown, body) => {
  expect(asSectionBody(markdown)).toBe(body);
});

test('prose leaves out code in a nested list', () => {
  expect(withoutCode('- a\n  - b\n    ```\n    fixes #1\n    ```\nc')).toBe('- a\n  - b\nc');
});
