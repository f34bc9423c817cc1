import type { Command } from 'commander';
import { BadInput } from '../schemas/errors.js';
import type { Order } from '../schemas/orders.js';
import { repeated } from './input/repeated.js';
import type { ClusterRunFlags } from './input/state-dir.js';
import { orderCommand, sendAndPrint } from './running/order.js';

interface Flags extends ClusterRunFlags {
  withdraw?: string;
  focus?: string[];
  drop?: string;
}

export function register(command: Command): void {
  const description = 'Tell every later agent call something, until you withdraw it.';
  orderCommand(command, description, 'cih steer "Leave the public API as it is."')
    .argument('[text...]', 'the directive')
    .option('--withdraw <number>', 'take back that directive')
    .option('--focus <area>', "replace the audit's focus (may be repeated)", repeated)
    .option('--drop <fp>', 'give that opportunity of cih ledger no further team')
    .action(async (words: string[], flags: Flags) => {
      const orders: Order[] = [];
      if (flags.withdraw) orders.push({ type: 'withdraw', directive: Number(flags.withdraw) });
      if (flags.focus) orders.push({ type: 'focus', areas: flags.focus.filter(Boolean) });
      if (flags.drop) orders.push({ type: 'drop', fp: flags.drop });
      if (words.length > 0) orders.push({ type: 'steer', text: words.join(' ') });

      const [order, another] = orders;
      if (order && !another) return sendAndPrint(flags, order);
      throw new BadInput('give one of: a text, --withdraw, --focus, --drop');
    });
}
