import type { Command } from 'commander';
import { BadInput } from '../schemas/errors.js';
import { JobLimits } from '../schemas/job.js';
import { addSchemaOptions, givenFlags, valuesFrom } from './input/options.js';
import { type OrderFlags, orderCommand, sendAndPrint } from './running/order.js';

export function register(program: Command): void {
  const description = 'Raise or lower the limits of an unfinished run.';
  const command = orderCommand(
    program,
    'budget',
    description,
    'cih budget --budget-usd 80 --max-duration 12h',
  );
  addSchemaOptions(command, JobLimits).action((flags: OrderFlags) => {
    const given = Object.keys(givenFlags(command, JobLimits));
    if (given.length === 0) throw new BadInput('give a limit to change, such as --budget-usd 80');

    const values = Object.entries(valuesFrom(command, JobLimits));
    const limits = Object.fromEntries(values.filter(([key]) => given.includes(key)));
    return sendAndPrint(flags, { type: 'limits', limits });
  });
}
