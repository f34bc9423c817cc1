import { quote } from 'shell-quote';
import type { Runner } from '../runner.js';
import { nameFlags } from './ids.js';
import { jsRunner } from './package.js';

const FLAGS = ['--run', '--bail=0', '--coverage.enabled=false', '--allowOnly', '--passWithNoTests'];

export const vitest: Runner = jsRunner('vitest', (call, env) => ({
  env,
  command({ files, names, reporters }) {
    const reporter = `--reporter=${reporters}/vitest.mjs`;
    return `${call} ${quote([...FLAGS, reporter, ...nameFlags(names, call), ...files])}`;
  },
}));
