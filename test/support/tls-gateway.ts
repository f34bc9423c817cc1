import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer, type IncomingHttpHeaders } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { scratch, writeFiles } from './scratch.js';

const SERVER_NAME = 'temporal.test';

/** A certificate authority, and one certificate for both the client and the server. */
function certificates() {
  const folder = scratch();
  const openssl = (args: string) =>
    execFileSync('openssl', args.split(' '), { cwd: folder, stdio: 'pipe' });
  writeFiles(folder, {
    config: `[req]\ndistinguished_name=name\n[name]\n[ca]\nbasicConstraints=critical,CA:TRUE\n[leaf]\nsubjectAltName=DNS:${SERVER_NAME}\n`,
  });

  const request = 'req -config config -newkey rsa:2048 -nodes -sha256';
  openssl(`${request} -x509 -extensions ca -subj /CN=authority -keyout ca.key -out ca.pem`);
  openssl(`${request} -subj /CN=${SERVER_NAME} -keyout key.pem -out request.pem`);
  openssl(
    'x509 -req -sha256 -in request.pem -CA ca.pem -CAkey ca.key -set_serial 1 -extfile config -extensions leaf -out cert.pem',
  );
  return {
    ca: join(folder, 'ca.pem'),
    cert: join(folder, 'cert.pem'),
    key: join(folder, 'key.pem'),
  };
}

/** A proxy for a Temporal server that demands mutual TLS and an API key, as a hosted one does. */
export async function tlsGateway(address: string, apiKey: string) {
  const { ca, cert, key } = certificates();
  const upstream = connect(`http://${address}`).on('error', () => {});
  const calls: { method: string; admitted: boolean }[] = [];
  const gateway = createSecureServer({
    ...{ ca: readFileSync(ca), cert: readFileSync(cert), key: readFileSync(key) },
    requestCert: true,
  });

  gateway.on('stream', (stream, headers) => {
    const admitted = headers.authorization === `Bearer ${apiKey}`;
    calls.push({ method: headers[':path']?.split('/').at(-1) ?? '', admitted });
    stream.on('error', () => {});
    if (!admitted) {
      const refusal = { 'grpc-status': '16', 'grpc-message': 'unknown API key' };
      stream.respond({ 'content-type': 'application/grpc', ...refusal }, { endStream: true });
      return;
    }

    const call = upstream.request({ ...headers, ':scheme': 'http' });
    let trailers: IncomingHttpHeaders = {};
    call.on('trailers', (received) => {
      trailers = received;
    });
    call.on('response', (response) => {
      if (stream.destroyed || stream.closed) return;
      const endStream = 'grpc-status' in response;
      stream.respond(response, { endStream, waitForTrailers: !endStream });
      if (!endStream) call.pipe(stream);
    });
    call.on('error', () => stream.destroy());
    stream.on('wantTrailers', () => stream.sendTrailers(trailers));
    stream.on('close', () => call.destroy());
    stream.pipe(call);
  });

  await once(gateway.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    gateway.close();
    upstream.destroy();
  });

  const env = {
    TEMPORAL_ADDRESS: `127.0.0.1:${(gateway.address() as AddressInfo).port}`,
    TEMPORAL_API_KEY: apiKey,
    TEMPORAL_TLS_SERVER_NAME: SERVER_NAME,
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: ca,
    TEMPORAL_TLS_CLIENT_CERT_PATH: cert,
    TEMPORAL_TLS_CLIENT_KEY_PATH: key,
  };
  return { env, calls };
}
