import type { Command } from 'commander';
import { RunController } from '../../client/run-controller.js';
import type { Order } from '../../schemas/orders.js';
import { printJsonOrText, say } from '../../system/terminal.js';
import { type ClusterRunFlags, clusterRunCommand, stateDirOf } from '../input/state-dir.js';

/** Sets up a command that gives a run an order. */
export function orderCommand(...args: Parameters<typeof clusterRunCommand>): Command {
  return clusterRunCommand(...args).option('--json', 'print the outcome as JSON');
}

export async function sendAndPrint(flags: ClusterRunFlags, order: Order): Promise<void> {
  const controller = new RunController(await stateDirOf(flags), { ...flags, say, source: 'cli' });
  const outcome = await controller.order(order);
  printJsonOrText(flags.json, { outcome }, outcome);
}
