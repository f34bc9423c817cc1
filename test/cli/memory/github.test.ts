import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readDrafts, usable } from '../../../activities/memory/corpus/folder.js';
import { cih } from '../../support/cih.js';
import { type MockResponse, mockGitHub } from '../../support/github.js';
import { needs } from '../../support/needs.js';
import { scratch } from '../../support/scratch.js';

const hoursAgo = (hours: number) => new Date(Date.now() - hours * 3_600_000).toISOString();
const next = (query: string) => ({
  link: `<http://api.github.localhost/repositories/1/list?${query}>; rel="next"`,
});

function pull(number: number, more: object = {}) {
  return {
    number,
    title: `Change ${number}`,
    body: null,
    html_url: `https://github.localhost/acme/shop/pull/${number}`,
    user: { login: 'someone', type: 'User' },
    updated_at: hoursAgo(1),
    merged_at: hoursAgo(100 / number),
    ...more,
  };
}

function distill(cwd: string, env: object, ...args: string[]) {
  const all = ['memory', 'distill', '--repo', 'acme/shop', '--no-agent', '--json', ...args];
  return cih(all, { cwd, env: { ...env, XDG_CACHE_HOME: join(cwd, 'cache') } });
}

describe.runIf(needs('gh'))('through gh', () => {
  test('--since pages to the first older update, waits at a limit, and finds each issue', async () => {
    const fix = pull(40, { body: 'Fixes #39, fixes #12' });
    const pages: Record<string, MockResponse[]> = {
      1: [
        {
          headers: next('page=2'),
          json: [pull(30, { merged_at: hoursAgo(900) }), pull(31, { merged_at: null }), fix],
        },
      ],
      2: [
        { status: 403, headers: { 'retry-after': '1' }, json: { message: 'secondary rate limit' } },
        {
          headers: next('page=3'),
          json: [
            fix,
            pull(41),
            pull(42),
            pull(43, { user: { login: 'helper', type: 'Bot' } }),
            pull(1, { updated_at: hoursAgo(99) }),
          ],
        },
      ],
    };
    const { env, requests } = await mockGitHub(({ pathname, searchParams }, body) => {
      const page = searchParams.get('page') ?? '1';
      if (pathname === '/repos/acme/shop/pulls') return pages[page]?.shift();
      if (pathname.endsWith('/issues/39')) return { json: { title: 'A PR', pull_request: {} } };
      if (pathname.endsWith('/issues/12')) {
        return { json: { title: 'Totals are off', body: 'By a cent.', labels: [{ name: 'bug' }] } };
      }
      if (pathname.endsWith('/files')) {
        const more = pathname.includes('/40/') && page === '1';
        const file = { filename: `api/page${page}.py`, patch: '@@ -1 +1 @@ def total():\n-a\n+b' };
        return { headers: more ? next('page=2') : {}, json: [file] };
      }
      if (pathname !== '/graphql') return undefined;
      const linked = JSON.parse(body).variables.number === 41;
      const nodes = linked ? [{ url: 'https://github.localhost/other/lib/issues/12' }] : [];
      return {
        json: { data: { repository: { pullRequest: { closingIssuesReferences: { nodes } } } } },
      };
    });
    const cwd = scratch();

    const result = await distill(cwd, env, '--since', '24');

    expect(result.stderr).toMatch(/rate limit is reached; trying again in 1 s/);
    expect(result.json.skipped).toMatchObject([
      { name: 'PR #43', reason: 'made by a bot, helper' },
    ]);
    expect(result.json.drafts).toMatchObject([
      { id: 'shop-12', from: ['PR #40'] },
      { id: 'lib-12', from: ['PR #41'] },
      { id: 'shop-42', issue: null },
    ]);
    const [first, refused, retried, ...rest] = requests;
    expect(first?.path).toMatch(/state=closed&sort=updated&direction=desc/);
    expect((retried?.at ?? 0) - (refused?.at ?? 0)).toBeGreaterThanOrEqual(1000);
    expect(rest.map(({ path }) => path).join()).not.toMatch(/pulls\?|\/43/);

    const entries = usable(await readDrafts(join(cwd, 'agent-memory')));
    expect(entries.find(({ header }) => header.id === 'shop-12')).toMatchObject({
      header: { title: 'Totals are off', category: 'bug', issueNumber: 12 },
      sections: { Problem: 'By a cent.', Solution: expect.stringContaining('def total():') },
      files: ['api/page1.py', 'api/page2.py'],
    });
  });

  test('an open pull request, a missing login and a missing gh each have their own error', async () => {
    const { env } = await mockGitHub(() => ({ json: pull(5, { merged_at: null }) }));
    const run = (more: object) => distill(scratch(), { ...env, ...more }, '--pr', '5');
    const [open, anonymous, without] = await Promise.all([
      run({}),
      run({ GH_TOKEN: undefined }),
      run({ PATH: scratch() }),
    ]);
    expect(open.stderr).toMatch(/#5 .* is not merged/);
    expect(anonymous.stderr).toMatch(/gh auth login/);
    expect(without.stderr).toMatch(/gh is not on PATH/);
    expect([open, anonymous, without].map(({ status }) => status)).toEqual([1, 2, 2]);
  });
});
