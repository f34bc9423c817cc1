import type { Command } from 'commander';
import { type OrderFlags, orderCommand, sendAndPrint } from './running/order.js';

export function register(program: Command): void {
  const description = 'Let running agent calls finish, and start no new one until cih resume.';
  orderCommand(program, 'pause', description, 'cih pause').action((flags: OrderFlags) =>
    sendAndPrint(flags, { type: 'pause' }),
  );
}
