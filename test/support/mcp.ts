import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { onTestFinished } from 'vitest';

export const textResult = (text: string) => ({ content: [{ type: 'text', text }] });

export function tool(
  name: string,
  required = ['query'],
  optional: string[] = [],
  annotations?: object,
) {
  const properties = Object.fromEntries([...required, ...optional].map((key) => [key, {}]));
  return { name, annotations, inputSchema: { type: 'object', properties, required } };
}

export async function startHttpServer(listener: RequestListener) {
  const http = createServer(listener).listen(0, '127.0.0.1');
  await once(http, 'listening');
  onTestFinished(() => void http.close().closeAllConnections());
  return `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`;
}

/** A server that lists one tool a page. */
export async function startMcpServer(
  tools: object[],
  answer: (given: Record<string, unknown>) => object,
) {
  const calls: object[] = [];
  const requests: IncomingMessage[] = [];
  const url = await startHttpServer(async (request, response) => {
    requests.push(request);
    const mcp = new Server({ name: 'test', version: '1' }, { capabilities: { tools: {} } });
    mcp.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
      const at = Number(params?.cursor ?? 0);
      return { tools: [tools[at]], nextCursor: tools[at + 1] && `${at + 1}` };
    });
    mcp.setRequestHandler(CallToolRequestSchema, ({ params }) => {
      calls.push(params);
      return answer(params.arguments ?? {});
    });
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await mcp.connect(transport);
    await transport.handleRequest(request, response);
  });
  return { url, calls, requests };
}
