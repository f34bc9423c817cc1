import { quote } from 'shell-quote';
import type { Runner } from '../runner.js';
import { withoutPaths } from './call.js';
import { jsRunner } from './package.js';

const TAKES_VALUE =
  /^(-r|-C|--(import|require|(experimental-)?loader|conditions|tsconfig|env-file\S*|disable-warning|test-(concurrency|timeout|shard|global-setup|\w+-pattern)))$/;
/** From this version on, a file's name is read as a glob. */
const GLOBS_SINCE = 21;

export const node: Runner = jsRunner('node', ({ head, program, args }, { major }) => ({
  command({ files, compiled, reporters }) {
    const start = `${head}${program} --require ${quote([`${reporters}/node.cjs`])}`;
    // Every file then starts, and those that are not wanted end at once.
    if (files.length === 0 || compiled || /["']$/.test(head)) return start + args;
    const paths = files.map((file) =>
      major < GLOBS_SINCE ? file : file.replace(/[[\]{}()]/g, '?'),
    );
    return `${start}${withoutPaths(args, TAKES_VALUE)} ${quote(paths)}`;
  },
}));
