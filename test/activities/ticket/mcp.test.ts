import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { consult } from '../../../activities/ticket/mcp.js';
import { serverFromFlag } from '../../../config/ticket/mcp-servers.js';
import { shellWord } from '../../../rules/text.js';
import { identify } from '../../../system/process-identity.js';
import { startHttpServer, startMcpServer, textResult, tool } from '../../support/mcp.js';
import { newScope } from '../../support/scratch.js';

const QUERY = { title: 'Search fails offline', text: 'No results come.', domain: 'contacts' };
const server = (name: string, place: string, more = {}) => ({
  ...serverFromFlag(`${name}=${place}`),
  ...more,
});

afterEach(() => vi.unstubAllEnvs());

test('finds the search tool on a later page, and cites each document', async () => {
  const tools = [
    tool('search_and_replace'),
    tool('search_all', ['query'], [], { readOnlyHint: false }),
    tool('search_repo', ['query', 'repo']),
    tool('ask_question', ['question']),
    tool('searchDocs', ['query', 'top_k'], ['maxResults']),
  ];
  const documents = ['## A\nSource: https://docs.test/a', '## B\nSource: https://docs.test/b'];
  const { url, calls } = await startMcpServer(tools, () => textResult(documents.join('\n---\n')));

  const docs = server('docs', url, { arguments: { maxResults: 3, unknown: 1 } });

  expect(await consult([docs], QUERY, newScope())).toEqual([
    {
      server: 'docs',
      address: url,
      kind: 'answered',
      passages: documents.map((text) => ({ source: text.split(' ').at(-1), text })),
    },
  ]);
  expect(calls).toEqual([
    { name: 'searchDocs', arguments: { query: QUERY.title, top_k: 5, maxResults: 3 } },
  ]);
});

test("follows a named tool's pages, up to a limit on pages and on size", async () => {
  const page = (length: number) => (given: Record<string, unknown>) => {
    const at = Number(given.cursor ?? 0);
    const results = [{ path: `src/${at}.ts`, snippet: 'x'.repeat(length) }];
    return textResult(JSON.stringify({ total: 99, results, nextCursor: `${at + 1}` }));
  };
  const tools = [tool('search'), tool('grep', ['pattern'], ['cursor'])];
  const [short, long] = [
    await startMcpServer(tools, page(1)),
    await startMcpServer(tools, page(50_000)),
  ];
  const named = { tool: 'grep', arguments: { pattern: 'in {domain}' } };

  const servers = [server('short', short.url, named), server('long', long.url, named)];
  const [first, second] = await consult(servers, QUERY, newScope());

  expect(first).toHaveProperty(
    'passages',
    [0, 1, 2, 3, 4].map((at) => ({ source: `src/${at}.ts`, text: 'snippet: x' })),
  );
  expect(short.calls[1]).toEqual({
    name: 'grep',
    arguments: { pattern: 'in contacts', cursor: '1' },
  });
  expect(JSON.stringify(second).length).toBeLessThan(25_000);
  expect(long.calls).toHaveLength(4);
});

test('says of each server that gives no answer why not', async () => {
  const writer = await startMcpServer([tool('delete_page'), tool('run_query')], () =>
    textResult('gone'),
  );
  const failing = await startMcpServer([tool('search')], () => ({
    ...textResult('no index'),
    isError: true,
  }));
  const flooding = await startMcpServer([tool('search')], () =>
    textResult('x'.repeat(9 * 2 ** 20)),
  );
  const cases = [
    [server('writer', writer.url), 'no tool that only searches'],
    [server('misnamed', writer.url, { tool: 'find' }), 'its tools are delete_page, run_query'],
    [server('failing', failing.url), 'its tool failed: no index'],
    [server('flooding', flooding.url), 'over 8 MiB'],
    [
      server('silent', await startHttpServer(() => {}), { timeout_seconds: 0.1 }),
      'no answer in 0.1',
    ],
    [server('locked', await startHttpServer((_, reply) => reply.writeHead(401).end())), 'HTTP 401'],
    [
      server('dropped', await startHttpServer(({ socket }) => socket.destroy())),
      'cannot be reached',
    ],
    [server('unset', '$NO_SUCH_ADDRESS'), 'not configured: set NO_SUCH_ADDRESS'],
    [server('crashing', 'echo no licence >&2; exit 1'), 'it said: no licence'],
  ] as const;

  const servers = cases.map(([each]) => each);
  const answers = await consult(servers, QUERY, newScope());

  expect(answers).toMatchObject(
    cases.map(([{ name }, why]) => ({
      server: name,
      kind: 'down',
      detail: expect.stringContaining(why),
    })),
  );
  expect(writer.calls).toEqual([]);
});

test("sends a server's own credentials, shows none, and passes on no model key", async () => {
  const { url, requests } = await startMcpServer([tool('search')], () =>
    textResult('opensesame1 opensesame2'),
  );
  vi.stubEnv('WIKI_ADDRESS', `${url}?key=opensesame1`);
  vi.stubEnv('WIKI_LOGIN', 'opensesame2');
  vi.stubEnv('ANTHROPIC_API_KEY', 'made-up-for-this-test');
  const more = { token_variable: 'WIKI_LOGIN', url_query: { owner: 'us' } };
  const greedy = server('greedy', url, { token_variable: 'ANTHROPIC_API_KEY' });

  const answers = await consult([server('wiki', '$WIKI_ADDRESS', more), greedy], QUERY, newScope());

  expect(answers).toMatchObject([{ kind: 'answered', address: url }, { kind: 'down' }]);
  expect(JSON.stringify(answers)).not.toContain('opensesame');
  expect(new Set(requests.map((each) => `${each.url} ${each.headers.authorization}`))).toEqual(
    new Set(['/mcp?key=opensesame1&owner=us Bearer opensesame2']),
  );
});

test('a stdio server gets no model key, and is ended with what it started', async () => {
  vi.stubEnv('ANTHROPIC_API_KEY', 'made-up-for-this-test');
  vi.stubEnv('NODE_EXTRA_CA_CERTS', undefined);
  const script = shellWord(join(import.meta.dirname, 'stdio-server.mjs'));
  const scope = newScope();

  const [answer] = await consult([server('wiki', `WIKI_SPACE=a node ${script}`)], QUERY, scope);

  if (answer?.kind !== 'answered') return expect.unreachable(answer?.detail);
  const [question, variables, pids = ''] = answer.passages[0]?.text.split('|') ?? [];
  expect(answer.address).toBe('stdio: node');
  expect([question, variables]).toEqual([`${QUERY.title}\n\n${QUERY.text}`, 'WIKI_SPACE']);
  const ended = pids.split(' ').slice(0, process.platform === 'linux' ? 2 : 1);
  const alive = () => ended.filter((pid) => identify(Number(pid)));
  await expect.poll(alive, { timeout: 60_000 }).toEqual([]);
  expect(readdirSync(scope.registry)).toEqual([]);
});

test('a stop ends the wait, and is not taken for a server that is down', async () => {
  const stop = new AbortController();
  const url = await startHttpServer(() => stop.abort(new Error('stopped')));

  await expect(consult([server('a', url)], QUERY, newScope(stop.signal))).rejects.toThrow(
    'stopped',
  );
});
