import { readFile } from 'node:fs/promises';
import type { DataConverter, TLSConfig } from '@temporalio/client';
import { BadInput, codeOf } from '../schemas/errors.js';

const NAMESPACE = 'default';
const TASK_QUEUE = 'cih';
const HEADER_PREFIX = 'TEMPORAL_GRPC_META_';

export interface ClusterFlags {
  address?: string | undefined;
  namespace?: string | undefined;
  taskQueue?: string | undefined;
}

/** Where a run's workflows live. `tls`, `apiKey` and `metadata` fit the SDK's connections as is. */
export interface Cluster {
  address: string;
  namespace: string;
  taskQueue: string;
  tls?: TLSConfig | boolean;
  apiKey?: string;
  metadata?: Record<string, string>;
  /** Signs and checks payloads, for a server that has no login. */
  dataConverter?: DataConverter;
}

type Variables = NodeJS.ProcessEnv;

function booleanFrom(env: Variables, name: string): boolean | undefined {
  const value = env[name]?.trim().toLowerCase();
  if (!value) return undefined;
  if (['1', 't', 'true'].includes(value)) return true;
  if (['0', 'f', 'false'].includes(value)) return false;
  throw new BadInput(`${name} is "${env[name]}"; set it to true or false`);
}

/** Each comes as text or as a file, and the `temporal` program has an older name for the file. */
async function pemFrom(env: Variables, stem: string, older: string): Promise<Buffer | undefined> {
  const data = env[`${stem}_DATA`];
  const name = env[`${stem}_PATH`] ? `${stem}_PATH` : older;
  const path = env[name];
  if (data && path) throw new BadInput(`${stem}_DATA and ${name} are both set; keep one of them`);
  if (!path) return data ? Buffer.from(data) : undefined;

  return readFile(path).catch((error) => {
    throw new BadInput(`${name} names ${path}, which cannot be read (${codeOf(error)})`);
  });
}

async function tlsFrom(env: Variables): Promise<TLSConfig | boolean | undefined> {
  const wanted = booleanFrom(env, 'TEMPORAL_TLS');
  if (wanted === false) return false;
  if (booleanFrom(env, 'TEMPORAL_TLS_DISABLE_HOST_VERIFICATION')) {
    throw new BadInput(
      "TEMPORAL_TLS_DISABLE_HOST_VERIFICATION is set, but workers always verify the server; set TEMPORAL_TLS_SERVER_NAME to the name in the server's certificate instead",
    );
  }

  const crt = await pemFrom(env, 'TEMPORAL_TLS_CLIENT_CERT', 'TEMPORAL_TLS_CERT');
  const key = await pemFrom(env, 'TEMPORAL_TLS_CLIENT_KEY', 'TEMPORAL_TLS_KEY');
  const authority = await pemFrom(env, 'TEMPORAL_TLS_SERVER_CA_CERT', 'TEMPORAL_TLS_CA');
  if (Boolean(crt) !== Boolean(key)) {
    throw new BadInput(
      'a client certificate needs its key; set both TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH, or neither',
    );
  }

  const config: TLSConfig = {
    ...(crt && key && { clientCertPair: { crt, key } }),
    ...(authority && { serverRootCACertificate: authority }),
    ...(env.TEMPORAL_TLS_SERVER_NAME && { serverNameOverride: env.TEMPORAL_TLS_SERVER_NAME }),
  };
  if (Object.keys(config).length > 0) return config;
  // A key is never sent in the clear unless the user turned TLS off.
  return wanted || env.TEMPORAL_API_KEY ? true : undefined;
}

function headersFrom(env: Variables): [string, string][] {
  return Object.entries(env).flatMap(([name, value]) => {
    if (!name.startsWith(HEADER_PREFIX) || !value) return [];
    return [[name.slice(HEADER_PREFIX.length).toLowerCase().replaceAll('_', '-'), value]];
  });
}

function checkAddress(address: string, source: string): void {
  const match = /^(?:[\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?$/i.exec(address);
  const port = Number(match?.[1] ?? 7233);
  if (match && port > 0 && port < 65_536) return;
  throw new BadInput(`${source} is "${address}"; give a host and port, such as localhost:7233`);
}

/** The cluster that the flags or Temporal's own variables name, or null if they name none. */
export async function clusterFrom(flags: ClusterFlags, env = process.env): Promise<Cluster | null> {
  const address = flags.address ?? (env.TEMPORAL_ADDRESS || undefined);
  if (address === undefined) return null;
  checkAddress(address, flags.address === undefined ? 'TEMPORAL_ADDRESS' : '--address');

  const tls = await tlsFrom(env);
  const headers = headersFrom(env);
  return {
    address,
    namespace: flags.namespace || env.TEMPORAL_NAMESPACE || NAMESPACE,
    taskQueue: flags.taskQueue || env.TEMPORAL_TASK_QUEUE || TASK_QUEUE,
    ...(tls !== undefined && { tls }),
    ...(env.TEMPORAL_API_KEY && { apiKey: env.TEMPORAL_API_KEY }),
    ...(headers.length > 0 && { metadata: Object.fromEntries(headers) }),
  };
}

export function embeddedCluster(address: string, flags: ClusterFlags = {}): Cluster {
  if (flags.namespace && flags.namespace !== NAMESPACE) {
    throw new BadInput(
      `the embedded server has no namespace "${flags.namespace}"; drop --namespace, or name a cluster with --address`,
    );
  }
  return { address, namespace: NAMESPACE, taskQueue: flags.taskQueue || TASK_QUEUE };
}
