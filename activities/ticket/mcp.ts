import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import { CallToolResultSchema, type Tool } from '@modelcontextprotocol/sdk/types.js';
import { clip } from '../../rules/text.js';
import { codeOf, messageOf } from '../../schemas/errors.js';
import type { Consulted, Passage, Query } from '../../schemas/ticket/consulted.js';
import type { McpServer } from '../../schemas/ticket/profile.js';
import { packageFile } from '../../system/paths.js';
import { oneLine, plain } from '../../system/text.js';
import { awakeTimer } from '../process/awake-timer.js';
import type { Scope } from '../process/scope.js';
import { type Redact, redacting } from '../sandbox/redact.js';
import { inheritedSecrets } from '../sandbox/secrets.js';
import { connectTo } from './mcp-connection.js';
import { nextPage, passagesIn } from './mcp-result.js';
import { questionFor, type ToolQuestion } from './mcp-tool.js';

const MOST_TOOL_PAGES = 50;
const MOST_RESULT_PAGES = 5;
const MOST_PASSAGES = 20;
const LONGEST_PASSAGE = 6000;
const LONGEST_ANSWER = 24_000;
const SHORTEST_SECRET = 6;
/** Ours is the only limit that should end a request. */
const NO_TIMEOUT = 2 ** 31 - 1;

async function toolsOf(client: Client, options: RequestOptions): Promise<Tool[]> {
  const tools = new Map<string, Tool>();
  let cursor: string | undefined;
  for (let page = 0; page < MOST_TOOL_PAGES; page++) {
    const listed = await client.listTools(cursor ? { cursor } : undefined, options);
    for (const tool of listed.tools) tools.set(tool.name, tool);
    if (!listed.nextCursor || listed.nextCursor === cursor) break;
    cursor = listed.nextCursor;
  }
  return [...tools.values()];
}

async function ask(
  client: Client,
  first: ToolQuestion,
  options: RequestOptions,
  { name, redact }: { name: string; redact: Redact },
): Promise<Passage[]> {
  const kept = new Map<string, Passage>();
  let remaining = LONGEST_ANSWER;
  let question: ToolQuestion | null = first;
  for (let page = 0; question && page < MOST_RESULT_PAGES; page++) {
    const params = { name: question.tool.name, arguments: question.arguments };
    try {
      const call = { method: 'tools/call', params } as const;
      const result = await client.request(call, CallToolResultSchema, options);
      for (const { source, text } of redact(passagesIn(result, `${name}/${params.name}`))) {
        const key = `${source}\n${text}`;
        if (kept.has(key)) continue;
        const cut = clip(plain(text), Math.min(LONGEST_PASSAGE, remaining));
        kept.set(key, { source: oneLine(source, 500), text: cut });
        remaining -= cut.length;
        if (remaining <= 0 || kept.size === MOST_PASSAGES) return [...kept.values()];
      }
      question = nextPage(question, result);
    } catch (error) {
      // The first pages hold the best results, and are useful without the rest.
      if (kept.size === 0) throw error;
      break;
    }
  }
  return [...kept.values()];
}

function describe(error: unknown): string {
  const cause = error instanceof Error ? error.cause : undefined;
  if (cause) return `it cannot be reached (${codeOf(cause) ?? messageOf(cause)})`;
  const status = error instanceof StreamableHTTPError ? (error.code ?? 0) : 0;
  return status > 0 ? `HTTP ${status}: ${messageOf(error)}` : messageOf(error);
}

async function consultOne(server: McpServer, query: Query, scope: Scope): Promise<Consulted> {
  const { name, timeout_seconds: seconds } = server;
  const controller = new AbortController();
  const abort = (cause: unknown): void => controller.abort(cause);
  const connection = await connectTo(server, abort, scope);
  const asked = { server: name, address: connection.address };
  if ('missing' in connection) return { ...asked, kind: 'down', detail: connection.missing };

  const own = connection.secrets.filter(({ length }) => length >= SHORTEST_SECRET);
  const redact = redacting([...inheritedSecrets(), ...own.map((value) => ({ name, value }))]);
  const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
  const client = new Client({ name: 'cih', version });
  const options = { timeout: NO_TIMEOUT };

  // Closing the client ends whatever it waits for, a notification too.
  controller.signal.addEventListener('abort', () => void client.close());
  const timer = awakeTimer(seconds, () => abort(new Error(`no answer in ${seconds} seconds`)));
  const stop = (): void => abort(scope.signal.reason);
  scope.signal.addEventListener('abort', stop);
  const aborted = new Promise<never>((_resolve, reject) => {
    controller.signal.addEventListener('abort', () => reject(controller.signal.reason));
  });

  const search = async (): Promise<Passage[]> => {
    scope.signal.throwIfAborted();
    await client.connect(connection.transport, options);
    const question = questionFor(server, await toolsOf(client, options), query);
    return ask(client, question, options, { name, redact });
  };
  try {
    const passages = await Promise.race([search(), aborted]);
    if (connection.transport instanceof StreamableHTTPClientTransport) {
      await connection.transport.terminateSession().catch(() => {});
    }
    return { ...asked, kind: 'answered', passages };
  } catch (error) {
    const detail = [describe(error), connection.stderr()].filter(Boolean).join('; it said: ');
    return { ...asked, kind: 'down', detail: oneLine(redact(detail), 800) };
  } finally {
    timer.cancel();
    scope.signal.removeEventListener('abort', stop);
    await connection.close();
  }
}

/** Asks all servers at once. One that gives no answer is reported, and its answer is never made up. */
export async function consult(
  servers: McpServer[],
  query: Query,
  scope: Scope,
): Promise<Consulted[]> {
  const answers = await Promise.all(servers.map((server) => consultOne(server, query, scope)));
  scope.signal.throwIfAborted();
  return answers;
}
