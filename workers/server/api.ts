import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { LOOPBACK, type Ports } from './ports.js';

// The server's HTTP API avoids loading a gRPC client. `fetch` is not used, as it may use a proxy.

const NAMESPACE = '/api/v1/namespaces/default';
const TIMEOUT_MS = 30_000;

/** Temporal's default is one day. */
const RETENTION_DAYS = 36_500;

async function call(ports: Ports, path: string, body?: object): Promise<void> {
  const target = { host: LOOPBACK, port: ports.http, path, method: body ? 'POST' : 'GET' };
  const sent = request({ ...target, agent: false, signal: AbortSignal.timeout(TIMEOUT_MS) });
  sent.on('error', () => {}).end(body && JSON.stringify(body));

  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  const answer = await text(response);
  if (response.statusCode !== 200) throw new Error(`it answered ${path} with ${answer}`);
}

export function isServing(ports: Ports): Promise<boolean> {
  return call(ports, NAMESPACE).then(
    () => true,
    () => false,
  );
}

export function raiseRetention(ports: Ports): Promise<void> {
  const config = { workflowExecutionRetentionTtl: `${RETENTION_DAYS * 86_400}s` };
  return call(ports, `${NAMESPACE}/update`, { config });
}
