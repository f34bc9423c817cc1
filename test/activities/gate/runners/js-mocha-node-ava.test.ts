import { describe, expect, test } from 'vitest';
import { RUNNERS } from '../../../../activities/gate/runners/index.js';
import { timeOnlyOneProcess } from '../../../support/clock.js';
import { inCheckout } from './in-checkout.js';
import { jsRepo } from './js-repo.js';

const ASSERT = "const assert = require('node:assert');";
const CALLER = "process[Symbol.for('cih.caller')]()";

describe.each([
  {
    tool: 'mocha',
    script: 'xo && mocha --bail --check-leaks -R dot "test/*.js"',
    head: `${ASSERT} const test = it; const same = () => assert.equal(1, 2);`,
    caller: '["test/a.js","throws"]',
  },
  {
    tool: 'node',
    script: 'c8 --100 node --test --test-concurrency 1 test/*.js',
    head: `${ASSERT} const { test, before } = require('node:test'); const same = () => assert.equal(1, 2);`,
    caller: '["test/a.js","throws"]',
  },
  {
    tool: 'ava',
    script: 'xo && NODE_OPTIONS= npx ava --fail-fast --concurrency 1',
    head: `const ava = require('ava'); const { before } = ava; let t;
      const test = (name, body) => ava.serial(name, (own) => { t = own; body(); t.pass(); });
      test.skip = ava.skip; const same = () => t.is(1, 2);`,
    caller: '["test/a.js"]',
  },
] as const)('$tool', ({ tool, script, head, caller }) => {
  const repoWith = (files: Record<string, string>) =>
    jsRepo(
      tool,
      script,
      Object.fromEntries(
        Object.entries(files).map(([name, text]) => [`test/${name}.js`, head + text]),
      ),
    );

  test('every test gets its own outcome, and can run alone', async () => {
    const { run } = await inCheckout(
      RUNNERS[tool],
      repoWith({
        a: `const atImport = ${CALLER};
          test('says "1" > 2', () => same());
          test('throws', () => { throw new Error(atImport + ${CALLER}); });
          test('passes', () => {});
          test.skip('skipped', () => {});`,
        broken: `${tool === 'mocha' ? 'describe' : '((_, body) => body())'}('x', () => { require('./absent.js'); });`,
        hook: `${tool === 'mocha' ? "describe('', () => {" : '{'}
          before(() => { throw new Error('no database'); }); test('inside', () => {});
          ${tool === 'mocha' ? '});' : '}'}`,
      }),
    );

    const all = await run({ watch: {} });
    const only = { files: ['test/a.js'], ids: ['test/a.js::passes'] };
    const some = await run({ only, watch: {} });

    expect(all.tests).toMatchObject([
      { id: 'test/a.js::says "1" > 2', status: 'failed', assertion: true },
      { assertion: false, message: expect.stringContaining(caller) },
      { id: 'test/a.js::passes', status: 'passed' },
      { status: 'skipped' },
      { file: 'test/hook.js', status: 'failed', message: expect.stringContaining('no database') },
    ]);
    expect(all.loadFailures).toEqual([
      { path: 'test/broken.js', message: expect.stringContaining('absent.js') },
    ]);
    expect(some.tests.filter(({ status }) => status !== 'skipped')).toMatchObject([
      { id: 'test/a.js::passes', status: 'passed' },
    ]);
    expect(some.testFiles).toEqual(['test/a.js']);
  });

  test('a file that hangs or crashes fails alone', async () => {
    const { run } = await inCheckout(
      RUNNERS[tool],
      repoWith({
        kill: "test('dies', () => process.kill(process.pid, 'SIGKILL'));",
        hang: `require('node:fs').writeFileSync('${timeOnlyOneProcess()}', String(process.pid));
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);`,
        z: "test('passes', () => {});",
      }),
    );

    const { statuses, loadFailures } = await run({ hangSeconds: 1 });

    expect(statuses).toEqual({ 'test/z.js::passes': 'passed' });
    expect(loadFailures).toEqual([
      { path: 'test/hang.js', message: expect.stringMatching(/^hung/) },
      { path: 'test/kill.js', message: expect.stringMatching(/^crashed/) },
    ]);
  });
});
