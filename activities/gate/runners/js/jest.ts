import { relative } from 'node:path';
import { quote } from 'shell-quote';
import { shell } from '../../../process/run.js';
import { launch } from '../../launch.js';
import type { Runner } from '../runner.js';
import { joined } from './call.js';
import { nameFlags } from './ids.js';
import { jsRunner } from './package.js';

// A flag that takes a list would swallow the file names, so the last one takes none.
const FLAGS = [
  '--bail=0',
  '--coverage=false',
  '--watchman=false',
  '--passWithNoTests',
  '--forceExit',
  '--ci',
];

export const jest: Runner = jsRunner('jest', (call, { env }) => ({
  command({ files, names, reporters }) {
    const reporter = `--reporters=${reporters}/jest.cjs`;
    const patterns = files.map((file) => `^${file.replace(/[^\w/ -]/g, '.')}$`);
    return `${joined(call)} ${quote([reporter, ...nameFlags(names, call.args), ...FLAGS, ...patterns])}`;
  },
  async listFiles(checkout) {
    const files: string[] = [];
    await launch(checkout, {
      argv: shell(`${joined(call)} --listTests --watchman=false`),
      env,
      timeoutSeconds: checkout.project.settings.test_timeout,
      onLine(line) {
        if (line.startsWith(`${checkout.root}/`)) files.push(relative(checkout.root, line));
      },
    });
    return files;
  },
}));
