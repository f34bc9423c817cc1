import type { Command } from 'commander';
import { type OrderFlags, orderCommand, sendAndPrint } from './running/order.js';

interface Flags extends OrderFlags {
  afterIteration?: boolean;
  team?: string;
}

export function register(program: Command): void {
  const description = 'End a run now. What has landed stays, and cih resume continues the rest.';
  const command = orderCommand(program, 'stop', description, 'cih stop --after-iteration');
  command
    .option('--after-iteration', 'let the current iteration finish first')
    .addOption(
      command.createOption('--team <id>', 'cancel just this team').conflicts('afterIteration'),
    )
    .action((flags: Flags) => {
      if (flags.team !== undefined)
        return sendAndPrint(flags, { type: 'cancel_team', team: flags.team });
      return sendAndPrint(flags, {
        type: 'stop',
        when: flags.afterIteration ? 'after_iteration' : 'now',
      });
    });
}
