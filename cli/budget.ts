import { Type } from '@sinclair/typebox';
import type { Command } from 'commander';
import { BadInput } from '../schemas/errors.js';
import { JobLimits } from '../schemas/jobs.js';
import { addSchemaOptions, givenFlags, valuesFrom } from './input/options.js';
import type { ClusterRunFlags } from './input/state-dir.js';
import { orderCommand, sendAndPrint } from './running/order.js';

/** A ticket's compile command changes in the same way as a limit, but belongs to `cih resume`. */
export const BudgetFlags = Type.Omit(JobLimits, ['compile_command']);

/** The limits that were given as flags, validated. Null if there are none. */
export function givenLimits(command: Command): Partial<JobLimits> | null {
  const given = givenFlags(command, BudgetFlags);
  if (Object.keys(given).length === 0) return null;
  const values = Object.entries(valuesFrom(command, BudgetFlags));
  return Object.fromEntries(values.filter(([key]) => key in given));
}

export function register(command: Command): void {
  const description = 'Raise or lower the limits of an unfinished run.';
  orderCommand(command, description, 'cih budget --budget-usd 80 --max-duration 12h');
  addSchemaOptions(command, BudgetFlags).action((flags: ClusterRunFlags) => {
    const limits = givenLimits(command);
    if (!limits) throw new BadInput('give a limit to change, such as --budget-usd 80');
    return sendAndPrint(flags, { type: 'limits', limits });
  });
}
