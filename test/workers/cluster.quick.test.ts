import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BadInput } from '../../schemas/errors.js';
import { clusterFrom, embeddedCluster } from '../../workers/cluster.js';
import { scratch, writeFiles } from '../support/scratch.js';

const address = 'temporal.example:7233';

test('with no address there is no cluster, whatever else is set', async () => {
  expect(await clusterFrom({}, { TEMPORAL_ADDRESS: '', TEMPORAL_TLS: 'nonsense' })).toBeNull();
});

test('flags come before variables, and variables before defaults', async () => {
  const env = { TEMPORAL_ADDRESS: 'other:1', TEMPORAL_NAMESPACE: 'team' };

  expect(await clusterFrom({ address }, env)).toEqual({
    address,
    namespace: 'team',
    taskQueue: 'cih',
  });
  expect(await clusterFrom({ namespace: 'mine', taskQueue: 'night' }, env)).toEqual({
    address: 'other:1',
    namespace: 'mine',
    taskQueue: 'night',
  });
});

test('an API key turns TLS on, unless it is turned off', async () => {
  const env = { TEMPORAL_API_KEY: 'key' };

  expect(await clusterFrom({ address }, env)).toMatchObject({ apiKey: 'key', tls: true });
  expect((await clusterFrom({ address }, { ...env, TEMPORAL_TLS: 'false' }))?.tls).toBe(false);
});

test('certificates come from files or text, and headers from their variables', async () => {
  const folder = scratch();
  writeFiles(folder, { crt: 'CRT', ca: 'CA' });

  const cluster = await clusterFrom(
    { address },
    {
      TEMPORAL_TLS_CLIENT_CERT_PATH: join(folder, 'crt'),
      TEMPORAL_TLS_CLIENT_KEY_DATA: 'KEY',
      TEMPORAL_TLS_CA: join(folder, 'ca'),
      TEMPORAL_TLS_SERVER_NAME: 'inside',
      TEMPORAL_GRPC_META_X_TEAM: 'blue',
    },
  );

  expect(cluster?.metadata).toEqual({ 'x-team': 'blue' });
  expect(cluster?.tls).toEqual({
    clientCertPair: { crt: Buffer.from('CRT'), key: Buffer.from('KEY') },
    serverRootCACertificate: Buffer.from('CA'),
    serverNameOverride: 'inside',
  });
});

test.each([
  [{ TEMPORAL_ADDRESS: 'http://localhost:7233' }, 'give a host and port'],
  [{ TEMPORAL_ADDRESS: 'localhost:99999' }, 'give a host and port'],
  [{ TEMPORAL_TLS: 'maybe' }, 'TEMPORAL_TLS is "maybe"'],
  [{ TEMPORAL_TLS_CLIENT_CERT_DATA: 'CRT' }, 'needs its key'],
  [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: '/no/such.pem' }, '/no/such.pem, which cannot be read'],
  [{ TEMPORAL_TLS_CLIENT_KEY_DATA: 'a', TEMPORAL_TLS_CLIENT_KEY_PATH: 'b' }, 'both set'],
  [{ TEMPORAL_TLS_DISABLE_HOST_VERIFICATION: '1' }, 'set TEMPORAL_TLS_SERVER_NAME'],
])('%o is bad input', async (env, message) => {
  const error = await clusterFrom({}, { TEMPORAL_ADDRESS: address, ...env }).catch((e) => e);

  expect(error).toBeInstanceOf(BadInput);
  expect(error.message).toContain(message);
});

test('the embedded server has only the default namespace', () => {
  expect(embeddedCluster(address, {})).toEqual({ address, namespace: 'default', taskQueue: 'cih' });
  expect(() => embeddedCluster(address, { namespace: 'team' })).toThrow('--address');
});
