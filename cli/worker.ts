import type { Command } from 'commander';
import { locationOf } from '../client/choose-cluster.js';
import { BadInput } from '../schemas/errors.js';
import { say } from '../system/terminal.js';
import { type ClusterFlags, clusterFrom } from '../workers/cluster.js';
import { createWorker } from '../workers/create-worker.js';
import { addClusterOptions } from './input/state-dir.js';
import { interruption } from './running/interrupt.js';

async function serve(flags: ClusterFlags): Promise<void> {
  const signal = interruption();
  const cluster = await clusterFrom(flags);
  if (!cluster)
    throw new BadInput('a worker needs a cluster; give --address or set TEMPORAL_ADDRESS');

  const worker = await createWorker(cluster, {
    location: locationOf(cluster),
    activated: Promise.resolve(),
  });
  say(
    `Working on task queue ${cluster.taskQueue}, in namespace ${cluster.namespace} at ${cluster.address}`,
  );
  const aborted = new Promise((resolve) => signal.addEventListener('abort', resolve));
  try {
    if (!signal.aborted) await Promise.race([aborted, worker.failed]);
  } finally {
    await worker.stop();
  }
}

export function register(command: Command): void {
  addClusterOptions(command)
    .description("Work for every run on a Temporal cluster's task queue, until interrupted.")
    .addHelpText('after', '\nExample:\n  cih worker --address localhost:7233')
    .action(serve);
}
