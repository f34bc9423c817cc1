import { quote } from 'shell-quote';
import type { Runner } from '../runner.js';
import { jsRunner } from './package.js';

export const ava: Runner = jsRunner('ava', ({ head, args }, { home }) => ({
  command({ files, reporters }) {
    const start = quote([...(/\bnode /.test(head) ? [] : ['node']), `${reporters}/ava.cjs`, home]);
    const patterns = files.map((file) => file.replace(/[[\]{}()!]/g, '?'));
    return `${head}${start} ${quote(['--no-fail-fast', ...patterns])}${args}`;
  },
}));
