import { describe, expect, test } from 'vitest';
import { jest } from '../../../../activities/gate/runners/js/jest.js';
import { vitest } from '../../../../activities/gate/runners/js/vitest.js';
import { timeOnlyOneProcess } from '../../../support/clock.js';
import { folderWith, inCheckout } from './in-checkout.js';
import { jsRepo } from './js-repo.js';

const PASSING = "test('passes', () => {});";

describe.each([
  { tool: 'vitest', runner: vitest, call: 'vitest --globals', failing: 'fails' },
  { tool: 'jest', runner: jest, call: 'jest --transform={}', failing: 'failing' },
] as const)('$tool', ({ tool, runner, call, failing }) => {
  test('every test gets its own outcome, whatever the script says about bailing', async () => {
    const repo = jsRepo(tool, `exit 1 && ${call} --bail 1 --coverage -u`, {
      'a.test.js': `
        test('twin', () => expect(1).toBe(2));
        test('twin', () => {});
        test.skip('skipped', () => {});
        test.${failing}('expected to fail', () => expect(1).toBe(2));
        test('new snapshot', () => expect(1).toMatchSnapshot());
        describe('hook', () => {
          beforeAll(() => { throw new Error('no database'); });
          test('inside', () => {});
        });`,
      '[only] (b).test.js': `test.only('chosen', () => {}); test('left out', () => {});`,
      'broken.test.js': `require('./absent.js'); ${PASSING}`,
    });
    const { run } = await inCheckout(runner, repo);

    const all = await run();
    const some = await run({ only: { files: ['[only] (b).test.js'], ids: null } });

    const none = await run({ only: { files: ['gone.test.js'], ids: null } });

    expect(none).toMatchObject({ tests: [], loadFailures: [] });
    expect(all.statuses).toEqual({
      'a.test.js::twin': 'failed',
      'a.test.js::twin #2': 'passed',
      'a.test.js::skipped': 'skipped',
      'a.test.js::expected to fail': 'skipped',
      'a.test.js::new snapshot': 'failed',
      'a.test.js::hook > inside': 'failed',
      '[only] (b).test.js::chosen': 'passed',
      '[only] (b).test.js::left out': 'skipped',
    });
    expect(all.loadFailures).toEqual([
      { path: 'broken.test.js', message: expect.stringContaining('absent.js') },
    ]);
    expect(some.testFiles).toEqual(['[only] (b).test.js']);
  });

  test('chosen tests run alone, and probes can tell them from imports and hooks', async () => {
    const setup =
      tool === 'jest'
        ? { setupFilesAfterEnv: ['./own.js'] }
        : { test: { setupFiles: ['./own.js'] } };
    const repo = jsRepo(tool, call, {
      [`${tool}.config.mjs`]: `export default ${JSON.stringify(setup)};`,
      'own.js': "globalThis.caller = () => process[Symbol.for('cih.caller')]();",
      'a.test.js': `
        const outside = [caller()];
        describe('group', () => {
          beforeEach(() => { outside.push(caller()); });
          test('asserts (a > b)', () => expect(1).toBe(2));
          test('throws', () => { throw new Error(outside.join('') + caller()); });
          test('left out', () => {});
        });`,
    });
    const { run } = await inCheckout(runner, repo);
    const ids = ['a.test.js::group > asserts (a > b)', 'a.test.js::group > throws'];

    const { tests, repeated } = await run({
      only: { files: ['a.test.js'], ids },
      watch: {},
      repeat: 'failed',
    });

    expect(tests).toMatchObject([
      { status: 'failed', assertion: true },
      {
        assertion: false,
        message: expect.stringContaining('Error: ["a.test.js","group > throws"]'),
      },
      { status: 'skipped' },
    ]);
    expect(repeated).toBe(tool === 'vitest' ? 'same' : undefined);
  });

  test('a file that hangs or crashes fails alone', async () => {
    const repo = jsRepo(tool, `${call} --maxWorkers=1`, {
      'crash.test.js': "test('dies', () => process.kill(process.pid, 'SIGKILL'));",
      'hang.test.js': `test('blocks', () => {
        require('node:fs').writeFileSync('${timeOnlyOneProcess()}', String(process.pid));
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
      });`,
      'z.test.js': PASSING,
    });
    const { run } = await inCheckout(runner, repo);

    const { statuses, loadFailures } = await run({ hangSeconds: 2 });

    expect(statuses).toEqual({ 'z.test.js::passes': 'passed' });
    expect(loadFailures).toEqual([
      { path: 'crash.test.js', message: expect.stringMatching(/^crashed/) },
      { path: 'hang.test.js', message: expect.stringMatching(/^hung/) },
    ]);
  });

  test('a broken config is an error of the suite, with its cause', async () => {
    const config = { [`${tool}.config.js`]: "throw new Error('bad config');" };
    const { attempt } = await inCheckout(
      runner,
      jsRepo(tool, call, { ...config, 'a.test.js': PASSING }),
    );

    expect(await attempt()).toEqual({
      kind: 'error',
      cause: expect.stringContaining('bad config'),
    });
  });

  test('a config that never loads runs out of time, and no file is blamed', async () => {
    const blocks = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);';
    const repo = jsRepo(tool, call, { [`${tool}.config.js`]: blocks, 'a.test.js': PASSING });
    const { attempt } = await inCheckout(runner, repo);

    expect(await attempt({ timeoutSeconds: 0.5, hangSeconds: 0.1 })).toMatchObject({
      kind: 'timeout',
    });
  });

  test('a tool that is not installed is named, with the way to get it', async () => {
    await expect(inCheckout(runner, folderWith({ 'package.json': '{}' }))).rejects.toThrow(
      new RegExp(`${tool} is not in node_modules.*npm ci`),
    );
  });
});
