import { randomBytes } from 'node:crypto';
import { unescape as percentDecoded } from 'node:querystring';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  credentialsIn,
  isHttpUrl,
  shownCommand,
  shownUrl,
} from '../../config/ticket/mcp-address.js';
import type { McpServer } from '../../schemas/ticket/profile.js';
import { childEnvironment, type Environment } from '../process/environment.js';
import { Tail } from '../process/output.js';
import { registerProcessTree, type Scope } from '../process/scope.js';
import { killProcessTree, tagVariable } from '../process/tree.js';
import { forTests } from '../sandbox/credentials.js';

const LARGEST_REPLY = 8 * 1024 * 1024;

interface McpConnection {
  /** Without credentials, so safe to show. */
  address: string;
  /** What must not appear in anything that is stored. */
  secrets: string[];
  transport: Transport;
  /** The end of a stdio server's error output, to explain a failure. */
  stderr(): string;
  close(): Promise<void>;
}

interface NoConnection {
  address: string;
  missing: string;
}

function boundedFetch(abort: (cause: Error) => void): typeof fetch {
  return async (url, init) => {
    const response = await fetch(url, init);
    let size = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, output) {
        size += chunk.length;
        if (size <= LARGEST_REPLY) return output.enqueue(chunk);
        const cause = new Error(`its reply is over ${LARGEST_REPLY / 2 ** 20} MiB`);
        abort(cause);
        output.error(cause);
      },
    });
    return response.body ? new Response(response.body.pipeThrough(counter), response) : response;
  };
}

function overHttp(
  server: McpServer,
  url: URL,
  env: Environment,
  abort: (cause: Error) => void,
): McpConnection | NoConnection {
  const address = shownUrl(url);
  const token = server.token_variable && env[server.token_variable]?.trim();
  if (server.token_variable && !token) {
    const missing = `not configured: ${server.token_variable} is not set, or is a key for models or for pushing, which no server gets`;
    return { address, missing };
  }

  const login = Buffer.from(percentDecoded(`${url.username}:${url.password}`)).toString('base64');
  const authorization = token ? `Bearer ${token}` : url.username && `Basic ${login}`;
  const secrets = [...credentialsIn(url), ...(token ? [token] : [])];
  url.username = '';
  url.password = '';
  for (const [name, value] of Object.entries(server.url_query)) {
    if (!url.searchParams.has(name)) url.searchParams.set(name, value);
  }

  const transport = new StreamableHTTPClientTransport(url, {
    requestInit: { headers: authorization ? { authorization } : {} },
    fetch: boundedFetch(abort),
  });
  return { address, secrets, transport, stderr: () => '', close: () => transport.close() };
}

async function overStdio(command: string, env: Environment, scope: Scope): Promise<McpConnection> {
  // The tag identifies the shell's descendants, also for a retry if this attempt is killed.
  const tree = { leader: null, tag: randomBytes(12).toString('hex') };
  const unregister = await registerProcessTree(scope, tree);
  const transport = new StdioClientTransport({
    command: '/bin/sh',
    args: ['-c', command],
    env: { ...env, [tagVariable(tree.tag)]: '1' },
    stderr: 'pipe',
    maxBufferSize: LARGEST_REPLY,
  });
  const tail = new Tail(2000);
  transport.stderr?.on('data', (chunk: Buffer) => tail.add(chunk));

  const close = async (): Promise<void> => {
    await transport.close();
    await killProcessTree(tree);
    await unregister();
  };
  const stderr = (): string => tail.text().trim();
  return { address: shownCommand(command), secrets: [], transport, stderr, close };
}

export async function connectTo(
  server: McpServer,
  abort: (cause: Error) => void,
  scope: Scope,
): Promise<McpConnection | NoConnection> {
  const env = forTests(childEnvironment());
  if (server.command) return overStdio(server.command, env, scope);

  const { name, url_variable: variable } = server;
  const url = server.url ?? (variable && env[variable]?.trim());
  if (!url) {
    const ways = [variable && `set ${variable}`, `give --mcp-server ${name}=URL`].filter(Boolean);
    return { address: '', missing: `not configured: ${ways.join(', or ')}` };
  }
  if (!isHttpUrl(url)) return { address: '', missing: 'its address is not an http or https URL' };
  return overHttp(server, new URL(url), env, abort);
}
