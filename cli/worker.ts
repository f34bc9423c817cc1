import type { Command } from 'commander';
import { serve } from '../client/worker.js';
import type { ClusterFlags } from '../workers/cluster.js';
import { addClusterOptions } from './input/state-dir.js';
import { interruption } from './running/interrupt.js';
import { say } from './terminal.js';

export function register(program: Command): void {
  addClusterOptions(program.command('worker'))
    .description("Work for every run on a Temporal cluster's task queue, until interrupted.")
    .addHelpText('after', '\nExample:\n  cih worker --address localhost:7233')
    .action((flags: ClusterFlags) => serve({ ...flags, say, signal: interruption() }));
}
