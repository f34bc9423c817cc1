import { join, relative } from 'node:path';
import { quote } from 'shell-quote';
import { shell } from '../../../process/run.js';
import { launch } from '../../launch.js';
import type { Runner, TestCheckout } from '../runner.js';
import { jsRunner, reporterFile } from './package.js';

// A flag that takes a list would swallow the file names, so the last one takes none.
const FLAGS = [
  '--bail=0',
  '--coverage=false',
  '--watchman=false',
  '--passWithNoTests',
  '--forceExit',
  '--ci',
];

function patternFor(file: string, { root }: TestCheckout): string {
  return `^${join(root, file).replace(/[^\w/ -]/g, '.')}$`;
}

export const jest: Runner = jsRunner('jest', (call, env) => ({
  env,
  async command(files, checkout) {
    const reporter = `--reporters=${reporterFile('jest-reporter.cjs')}`;
    const patterns = files.map((file) => patternFor(file, checkout));
    return `${call} ${quote([reporter, ...FLAGS, ...patterns])}`;
  },
  async listFiles(checkout) {
    const files: string[] = [];
    await launch(checkout, {
      argv: shell(`${call} --listTests --watchman=false`),
      env,
      timeoutSeconds: checkout.project.settings.test_timeout,
      onLine(line) {
        if (line.startsWith(`${checkout.root}/`)) files.push(relative(checkout.root, line));
      },
    });
    return files;
  },
}));
