import { quote } from 'shell-quote';
import type { Runner } from '../runner.js';
import { joined } from './call.js';
import { nameFlags } from './ids.js';
import { jsRunner } from './package.js';

const FLAGS = ['--run', '--bail=0', '--coverage.enabled=false', '--allowOnly', '--passWithNoTests'];

export const vitest: Runner = jsRunner('vitest', (call) => ({
  command({ files, names, reporters }) {
    const reporter = `--reporter=${reporters}/vitest.mjs`;
    return `${joined(call)} ${quote([...FLAGS, reporter, ...nameFlags(names, call.args), ...files])}`;
  },
}));
