import { Client, Connection } from '@temporalio/client';
import type { Cluster } from './cluster.js';
import { LOOPBACK } from './server/ports.js';

interface ClientConnection {
  client: Client;
  close(): Promise<void>;
}

/** Connects on first use. Callers do their own retrying, as the SDK's can throw after `close`. */
export function connectClient(cluster: Cluster): ClientConnection {
  const { address, tls, apiKey, metadata, namespace, dataConverter } = cluster;
  const connection = Connection.lazy({
    ...{ address, tls, apiKey, metadata },
    interceptors: [],
    connectTimeout: '5s',
    channelArgs: {
      // gRPC would send even a loopback call to the proxy in `https_proxy`.
      'grpc.enable_http_proxy': Number(!address.startsWith(`${LOOPBACK}:`)),
      'grpc.initial_reconnect_backoff_ms': 200,
      'grpc.max_reconnect_backoff_ms': 1000,
    },
  });
  return {
    client: new Client({ connection, namespace, dataConverter }),
    close: () => connection.close(),
  };
}
