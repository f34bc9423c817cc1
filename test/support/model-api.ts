import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import {
  type ApiError,
  type Body,
  conversationIn,
  DIALECTS,
  type ModelOutput,
} from './model-dialects.js';

export interface ModelRequest extends ReturnType<typeof conversationIn> {
  model: string;
  body: string;
  headers: IncomingHttpHeaders;
}

export type ModelTurn =
  | (ModelOutput & { outputTokens?: number })
  | (ApiError & { headers?: Record<string, string> })
  | 'hang'
  | 'drop';

/** How a model answers through Claude Code. */
export function answer(input: object): ModelTurn {
  return { tool: 'StructuredOutput', input };
}

/** Responds with the turns in order, and repeats the last one. */
export function turns(...script: ModelTurn[]) {
  return ({ turn }: ModelRequest) => script[Math.min(turn, script.length - 1)] as ModelTurn;
}

/** A mock, on loopback, of the APIs of Anthropic, OpenAI and Google. */
export async function startModelApi(respond: (request: ModelRequest) => ModelTurn) {
  const requests: ModelRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const url = incoming.url ?? '';
    const dialect = DIALECTS.find(({ path }) => path.test(url));
    if (!dialect || incoming.method !== 'POST') return response.writeHead(404).end();

    const body = (await json(incoming)) as Body;
    const model = body.model ?? /models\/([^:]+)/.exec(url)?.[1] ?? '';
    const { headers } = incoming;
    const request = { ...conversationIn(body), model, body: JSON.stringify(body), headers };
    const id = requests.push(request);

    const turn = respond(request);
    if (turn === 'drop') return response.destroy();
    if (turn === 'hang') return;
    if ('status' in turn) return send(response, dialect.error(turn), turn.status, turn.headers);

    const reply = { output: turn, model, id, outputTokens: turn.outputTokens ?? 100 };
    send(response, dialect.reply(reply, body.stream ?? url.includes(':stream')));
  });
  // An agent may be given the mock as its proxy too, so that it can reach nothing else.
  server.on('connect', (_, socket) => socket.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

function send(response: ServerResponse, content: object, status = 200, headers = {}) {
  if (!Array.isArray(content)) {
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    response.end(JSON.stringify(content));
    return;
  }

  response.writeHead(status, { 'content-type': 'text/event-stream' });
  for (const event of content) {
    const name = event.type ? `event: ${event.type}\n` : '';
    response.write(`${name}data: ${JSON.stringify(event)}\n\n`);
  }
  response.end();
}
