import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { writeAtomically } from '../../../../system/files.js';
import type { Runner, TestCheckout } from '../runner.js';
import { conventions, locateTool, reporterFile, usesTool } from './package.js';

const FLAGS = ['--run', '--bail=0', '--coverage.enabled=false', '--allowOnly', '--passWithNoTests'];

/** Vite may refuse a file from outside the project, but leaves one in a node_modules to Node. */
async function placeReporter({ scratch }: TestCheckout): Promise<string> {
  const copy = join(scratch, 'node_modules', 'reporter.mjs');
  await writeAtomically(copy, await readFile(reporterFile('vitest-reporter.mjs')));
  return copy;
}

export const vitest: Runner = {
  name: 'vitest',
  conventions,
  detects: (view) => usesTool('vitest', view),
  locate: (site) =>
    locateTool('vitest', site, (call, env) => ({
      env,
      async command(files, where) {
        const reporter = `--reporter=${await placeReporter(where)}`;
        const filters = (files ?? []).map((file) => join(where.root, file));
        return `${call} ${quote([...FLAGS, reporter, ...filters])}`;
      },
    })),
};
