import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkTicket } from '../../config/ticket/ticket-file.js';
import { scratch } from '../support/scratch.js';

const FRONT = '---\ntitle: A\ntype: bug\npriority: low\ndomain: login\n---\n';

function checked(content: string | Buffer, domains: string[] | null = ['login', 'sync']) {
  const path = join(scratch(), 'ticket.md');
  writeFileSync(path, content);
  return checkTicket(path, { domains });
}

test('reads the sections and paths of a ticket, however it was saved', async () => {
  const body = [
    '# Description',
    'It fails on phone/tablet in Node.js, at api/src/login.js:12. See https://a.test/b/c.html',
    '```sh\n# Requirements\n```',
    '## Technical Context\n**Components:**\n- `webapp/login`\n* shared/auth\n- `res.send`',
    '## Notes\nOther words',
    'Acceptance criteria\n---\n- [ ] `form.ts` works',
  ].join('\n\n');
  const text = `\uFEFF---\nTitle: 404\ntype: Bug\npriority: HIGH\ndomain: Sync\nlabels: [a]\n---\n${body}`;

  expect(await checked(Buffer.from(text.replaceAll('\n', '\r\n'), 'utf16le'))).toEqual({
    valid: true,
    warnings: ['the key labels is not used'],
    ticket: {
      title: '404',
      type: 'bug',
      priority: 'high',
      domain: 'sync',
      description: expect.stringMatching(/^It fails.*# Requirements\n```$/s),
      technical_context: expect.stringMatching(/^\*\*Components.*send`$/s),
      requirements: '',
      acceptance_criteria: '- [ ] `form.ts` works',
      constraints: '',
      references: '',
      files: ['api/src/login.js', 'webapp/login', 'shared/auth', 'form.ts'],
      text: body,
    },
  });
});

test('lists all problems at once, with lines and allowed values', async () => {
  const text = '---\ntitle: " "\ntype: task\npriority: [1]\n---\n\n## Description\n<!-- say -->\n';

  expect(await checked(text)).toEqual({
    valid: false,
    problems: [
      { line: 2, message: 'domain is missing; give one of login, sync' },
      { line: 2, message: 'title is empty; give some text' },
      { line: 3, message: 'type must be one of bug, feature, improvement, got "task"' },
      { line: 4, message: expect.stringContaining('one of high, medium, low') },
      { line: 7, message: expect.stringContaining('the description is missing') },
    ],
  });
});

test.each([
  ['Just words', 'must start with front matter'],
  [`${FRONT.replace('A', 'Fix: it')}Words`, 'in quotes'],
  [FRONT + 'a'.repeat(65_536), 'over 64 KiB'],
])('refuses what is no ticket (%#)', async (text, why) => {
  expect(await checked(text)).toHaveProperty('problems', [
    { line: expect.any(Number), message: expect.stringContaining(why) },
  ]);
});

test("a mistyped key is named with the nearest one, and a tracker's key is accepted", async () => {
  const text = `${FRONT.replace('priority', 'labels: [a]\nPriorty')}Words`;

  expect(await checked(text)).toHaveProperty('problems', [
    { line: 2, message: 'priority is missing; give one of high, medium, low' },
    { line: 5, message: 'priorty is not a known key (the nearest is priority)' },
  ]);
});

test('an open profile takes any domain, and a description needs no heading', async () => {
  expect(await checked(`${FRONT.replace('A', 'Fix #12')}Words`, null)).toMatchObject({
    ticket: { domain: 'login', description: 'Words' },
    warnings: [expect.stringContaining('"#"'), expect.stringContaining('no requirements')],
  });
});
