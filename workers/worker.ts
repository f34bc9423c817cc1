import { setTimeout as sleep } from 'node:timers/promises';
import {
  type ActivityInboundCallsInterceptor,
  NativeConnection,
  Worker,
  type WorkerOptions,
} from '@temporalio/worker';
import { messageOf, Refusal } from '../schemas/errors.js';
import { readIfPresent } from '../system/files.js';
import { packageFile } from '../system/paths.js';
import type { Cluster } from './cluster.js';
import { installRuntime } from './sdk-runtime.js';

/** How long cancelled activities get to store what they have. */
const STORE_MS = 5000;
/** How long the worker then gets to tell the server, which may be dead. */
const REPORT_MS = 1000;

const TUNING = {
  // Cancellation reaches an activity with a heartbeat.
  maxHeartbeatThrottleInterval: '1s',
  defaultHeartbeatThrottleInterval: '1s',
  // A dead worker keeps its workflows' tasks for this long.
  stickyQueueScheduleToStartTimeout: '1s',
  // Activities mostly wait, for a child process or a lock. The run's own settings limit the work.
  maxConcurrentActivityTaskExecutions: 256,
  maxCachedWorkflows: 64,
} satisfies Partial<WorkerOptions>;

export interface RunningWorker {
  stop(): Promise<void>;
  /** Rejects if the worker ends by itself. */
  failed: Promise<never>;
}

async function readBundle(path: string): Promise<string> {
  const code = await readIfPresent(path);
  if (code === null) throw new Refusal(`${path} is missing; build it with npm run build`);
  return code;
}

function connect({ address, tls, apiKey, metadata }: Cluster): Promise<NativeConnection> {
  return NativeConnection.connect({ address, tls, apiKey, metadata }).catch((error) => {
    throw new Refusal(
      `cannot connect to Temporal at ${address}: ${messageOf(error)}\n` +
        'Check that the server runs, and the address and the TEMPORAL_* variables.',
    );
  });
}

function trackedIn(running: Set<Promise<unknown>>): WorkerOptions['interceptors'] {
  const inbound: ActivityInboundCallsInterceptor = {
    execute(input, next) {
      const activity = next(input);
      running.add(activity);
      return activity.finally(() => running.delete(activity));
    },
  };
  return { activity: [() => ({ inbound })] };
}

async function waitAtMost(ms: number, ...work: Promise<unknown>[]): Promise<void> {
  await Promise.race([Promise.allSettled(work), sleep(ms, undefined, { ref: false })]);
}

export async function startWorker(
  cluster: Cluster,
  activities: object,
  bundle = packageFile('dist', 'workflow-bundle.js'),
  { alone = false } = {},
): Promise<RunningWorker> {
  const { address, namespace, taskQueue, dataConverter } = cluster;
  const workflowBundle = { code: await readBundle(bundle) };
  installRuntime();

  const connection = await connect(cluster);
  // A cluster's workers are to share the work, so none keeps its own workflows' activities.
  const sharing = alone ? {} : { maxEagerActivityReservationsPerWorkflowTask: 0 };
  const options = { ...TUNING, ...sharing, connection, namespace, taskQueue, workflowBundle };
  const running = new Set<Promise<unknown>>();
  const interceptors = trackedIn(running);
  const worker = await Worker.create({ ...options, activities, interceptors, dataConverter }).catch(
    async (error) => {
      await connection.close().catch(() => {});
      throw new Refusal(`cannot work in namespace ${namespace} at ${address}: ${messageOf(error)}`);
    },
  );

  const ended = worker.run().finally(() => connection.close().catch(() => {}));
  const failed = ended.then(() => new Promise<never>(() => {}));
  failed.catch(() => {});

  return {
    failed,
    async stop() {
      if (worker.getState() === 'RUNNING') worker.shutdown();
      await waitAtMost(STORE_MS, ...running);
      await waitAtMost(REPORT_MS, ended);
    },
  };
}
