import { cargo } from './cargo/runner.js';
import { go } from './go/runner.js';
import { ava } from './js/ava.js';
import { jest } from './js/jest.js';
import { mocha } from './js/mocha.js';
import { node } from './js/node.js';
import { vitest } from './js/vitest.js';
import { junit } from './junit/runner.js';
import { pytest } from './pytest/runner.js';
import type { Runner } from './runner.js';
import { unittest } from './unittest/runner.js';

/**
 * In the order in which they are tried on a package. A new runner takes a name in
 * `schemas/suite.ts`, a folder beside this file, and a row here.
 */
export const RUNNERS: Record<Runner['name'], Runner> = {
  unittest,
  pytest,
  vitest,
  jest,
  mocha,
  ava,
  node,
  go,
  cargo,
  junit,
};
