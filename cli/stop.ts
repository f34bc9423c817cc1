import { type Command, Option } from 'commander';
import type { Order } from '../schemas/orders.js';
import type { ClusterRunFlags } from './input/state-dir.js';
import { orderCommand, sendAndPrint } from './running/order.js';

interface Flags extends ClusterRunFlags {
  afterIteration?: boolean;
  team?: string;
}

export function register(command: Command): void {
  const description = 'End a run now. What has landed stays, and cih resume continues the rest.';
  orderCommand(command, description, 'cih stop --after-iteration')
    .option('--after-iteration', 'let the current iteration finish first')
    .addOption(
      new Option('--team <id>', 'cancel just this team or coder').conflicts('afterIteration'),
    )
    .action((flags: Flags) => sendAndPrint(flags, orderOf(flags)));
}

function orderOf({ team, afterIteration }: Flags): Order {
  if (team !== undefined) return { type: 'cancel_team', team };
  return { type: 'stop', when: afterIteration ? 'after_iteration' : 'now' };
}
