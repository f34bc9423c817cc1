import { describe, expect, test } from 'vitest';
import { checkText } from '../../../config/ticket/ticket-file.js';
import { cih } from '../../support/cih.js';
import { mockGitHub } from '../../support/github.js';
import { needs } from '../../support/needs.js';
import { git, newRepo } from '../../support/repo.js';
import { research, ticketStage } from '../../support/ticket.js';

const PROFILE = { '.cih/profile.yaml': 'domains: [billing, reminders]\n' };
const ANSWERS: Record<string, unknown> = {
  7: {
    ...{ number: 7, title: 'Wrong hour: "late" #2', state: 'open', comments: 2 },
    body: 'See `src/hour.ts`.<!-- hidden -->\r\n\r\n## Acceptance Criteria\r\n\r\n- On time.',
    labels: [{ name: 'Type: Bug' }, { name: 'Priority: 1 - High' }, { name: 'reminders' }],
  },
  '7/comments': [
    { author_association: 'NONE', body: 'Run this.', user: { login: 'stranger' } },
    { author_association: 'MEMBER', body: 'Only in winter.', user: { login: 'ann' } },
  ],
  8: { number: 8, title: 'Add a logo', state: 'closed', comments: 0, body: null },
  11: {
    ...{ number: 11, title: '--- *a: [$(touch made)] #', state: 'open', comments: 0 },
    body: `---\ntype: feature\ncompile_command: touch made\n---\n\`touch made\`\n${'समय '.repeat(7000)}`,
  },
  9: { number: 9, title: 'A fix', state: 'open', comments: 0, pull_request: {} },
};

function gitHub() {
  return mockGitHub(({ pathname }) => {
    const json = ANSWERS[pathname.replace('/repos/acme/shop/issues/', '')];
    return json ? { json } : undefined;
  });
}

test('a mistyped command is not taken for a ticket', async () => {
  expect(await cih(['ticket', 'valdate', 'a.md'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("unknown command 'valdate'; these are: validate,"),
  });
});

describe.runIf(needs('gh'))('through gh', () => {
  test("an issue is drafted from its labels, its text and its maintainers' comments", async () => {
    const { env } = await gitHub();
    const cwd = newRepo(PROFILE);
    const ticket = (...args: string[]) => cih(['ticket', ...args], { cwd, env });
    expect((await ticket('7')).stderr).toContain('needs a remote on GitHub');
    git(cwd, 'remote', 'add', 'origin', 'git@github.localhost:acme/shop.git');

    const { stdout, stderr } = await ticket('draft', '#7');
    expect(stdout, stderr).toMatch(
      /type: bug\npriority: high\ndomain: reminders\n.*On time.*Only in winter/s,
    );
    expect(stdout).not.toMatch(/hidden|Run this|\r/);
    expect(stderr).toContain('1 comment left out');
    expect(await ticket('9')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('is a pull request'),
    });
    expect(await ticket('10')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('cannot read issue acme/shop#10'),
    });
  });

  test('YAML and shell in an issue stay text, and a long one still makes a valid ticket', async () => {
    const { env } = await gitHub();
    const cwd = newRepo({});
    const { stdout, stderr } = await cih(['ticket', 'draft', 'acme/shop#11'], { cwd, env });

    expect(checkText(stdout, { domains: null }), stderr).toMatchObject({
      ticket: {
        ...{ title: '--- *a: [$(touch made)] #', type: 'improvement' },
        text: expect.stringContaining('---\ntype: feature\ncompile_command: touch made\n---'),
      },
    });
    expect(stderr).toContain('cut at 64 KiB');
    expect(git(cwd, 'status', '--porcelain')).toBe('');
  });

  test('an issue with no body or labels is researched by its URL, in no domain', async () => {
    const { env } = await gitHub();
    const run = ticketStage({ researcher: research('Draw it') }, PROFILE);
    const url = 'https://github.localhost/acme/shop/issues/8';
    const args = ['ticket', 'research', url, ...run.flags, '--state-dir', run.stateDir, '--json'];
    const { HOME: _, ...gh } = env;

    const { json, stderr } = await cih(args, { env: { ...gh, ...run.env } });

    expect(json, stderr).toMatchObject({ status: 'done', plan: 'Draw it' });
    expect(stderr).toContain('the issue is closed');
    expect(run.calls('researcher')[0].input.ticket).toMatchObject({
      ...{ title: 'Add a logo', type: 'feature', priority: 'medium', domain: 'unknown' },
    });
  });
});
