import { quote } from 'shell-quote';
import type { Runner } from '../runner.js';
import { joined } from './call.js';
import { jsRunner } from './package.js';

export const mocha: Runner = jsRunner('mocha', (call, { major }) => ({
  command({ reporters }) {
    // These override a config file. Older versions refuse flags that they do not know.
    const flags = [
      ...(major >= 4 ? ['--exit'] : []),
      ...(major >= 6 ? ['--no-watch', '--no-parallel'] : []),
    ];
    return `${joined(call)} ${quote([...flags, '--require', `${reporters}/mocha.cjs`])}`;
  },
}));
