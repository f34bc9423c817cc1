import { expect, onTestFinished, test, vi } from 'vitest';
import { embeddedCluster } from '../../workers/cluster.js';
import { connectClient } from '../../workers/connection.js';
import { freePorts } from '../../workers/server/ports.js';
import { testServer } from '../support/server.js';

test("calls to the embedded server pass by the user's proxy", async () => {
  const { address } = await testServer();
  vi.stubEnv('grpc_proxy', `http://127.0.0.1:${(await freePorts()).http}`);
  vi.stubEnv('no_grpc_proxy', 'elsewhere.example');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { client, close } = connectClient(embeddedCluster(address));
  onTestFinished(close);

  const { namespaceInfo } = await client.workflowService.describeNamespace({
    namespace: 'default',
  });

  expect(namespaceInfo?.name).toBe('default');
});
