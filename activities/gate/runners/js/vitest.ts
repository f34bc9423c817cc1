import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { writeAtomically } from '../../../../system/files.js';
import type { Runner, TestCheckout } from '../runner.js';
import { jsRunner, reporterFile } from './package.js';

const FLAGS = ['--run', '--bail=0', '--coverage.enabled=false', '--allowOnly', '--passWithNoTests'];

/** Vite may refuse a file from outside the project, but leaves one in a node_modules to Node. */
async function placeReporter({ scratch }: TestCheckout): Promise<string> {
  const copy = join(scratch, 'node_modules', 'reporter.mjs');
  await writeAtomically(copy, await readFile(reporterFile('vitest-reporter.mjs')));
  return copy;
}

export const vitest: Runner = jsRunner('vitest', (call, env) => ({
  env,
  async command(files, checkout) {
    const reporter = `--reporter=${await placeReporter(checkout)}`;
    const filters = files.map((file) => join(checkout.root, file));
    return `${call} ${quote([...FLAGS, reporter, ...filters])}`;
  },
}));
