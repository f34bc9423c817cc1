import type { Command } from 'commander';
import type { ClusterRunFlags } from './input/state-dir.js';
import { orderCommand, sendAndPrint } from './running/order.js';

export function register(command: Command): void {
  const description = 'Let running agent calls finish, and start no new one until cih resume.';
  orderCommand(command, description, 'cih pause').action((flags: ClusterRunFlags) =>
    sendAndPrint(flags, { type: 'pause' }),
  );
}
