import { parse } from 'shell-quote';
import { expect, test } from 'vitest';
import { junitAdvice } from '../../../../activities/gate/runners/junit/advice.js';
import { junit } from '../../../../activities/gate/runners/junit/runner.js';
import type { PackageView } from '../../../../activities/gate/runners/runner.js';
import { writeFiles } from '../../../support/scratch.js';
import { folderWith, inCheckout } from './in-checkout.js';

const PASSING = '<testsuite name="s"><testcase name="a"/></testsuite>';

const withCommand = (test_command: string, files: Record<string, string> = {}) =>
  inCheckout(junit, folderWith({ sample: PASSING, ...files }), { test_command });

test('a report in the named folder gives each case its outcome and file', async () => {
  const sample = `<?xml version="1.0"?><testsuites><testsuite name="outer"><testsuite name="inner">
    <testcase classname="app.SumTest$Nested" name="twin"><system-out>&#27;[0m</system-out></testcase>
    <testcase classname="app.SumTest$Nested" name="twin">
      <failure message="1 &lt; 2"><![CDATA[at line 3]]></failure></testcase>
    <testcase name="throws" file="spec/a.rb"><error type="Boom"/></testcase></testsuite>
    <testcase name="skipped"><skipped/></testcase><testcase name="off" status="notrun"/>
    </testsuite></testsuites>`;
  const files = { sample, 'spec/a.rb': '', 'src/test/app/SumTest.java': '' };
  const { run } = await withCommand('cp sample "$CIH_JUNIT_DIR/out.xml"', files);

  expect((await run()).tests).toMatchObject([
    { id: 'app.SumTest$Nested::twin', status: 'passed', file: 'src/test/app/SumTest.java' },
    { id: 'app.SumTest$Nested::twin #2', status: 'failed', message: '1 < 2\nat line 3' },
    { id: 'inner::throws', status: 'failed', file: 'spec/a.rb' },
    { id: 'outer::skipped', status: 'skipped', file: '' },
    { id: 'outer::off', status: 'skipped' },
  ]);
});

test('a report in a usual place counts only for the run that wrote it', async () => {
  const { root, run, attempt } = await withCommand('cp -p sample test-results/a.xml; true', {
    'test-results/committed.xml': PASSING.replace('"a"', '"planted"'),
  });
  expect((await run()).statuses).toEqual({ 's::a': 'passed' });

  writeFiles(root, { sample: null });

  expect(await attempt()).toEqual({
    kind: 'error',
    cause: expect.stringContaining('no JUnit XML'),
  });
});

test('a command that is not found is an error, and one that fails to build fails every test', async () => {
  const absent = await withCommand('no-such-program');
  const unbuilt = await withCommand('echo undefined symbol; exit 1');

  expect(await absent.attempt()).toMatchObject({ kind: 'error' });
  expect((await unbuilt.run()).loadFailures).toEqual([{ path: '', message: 'undefined symbol' }]);
});

test('a huge failure message is clipped, and costs no result', async () => {
  const failure = `<testcase name="b"><failure message="${'x'.repeat(300_000)}"/></testcase>`;
  const sample = PASSING.replace('<testcase', `${failure}<testcase`);
  const { run } = await withCommand('cp sample junit.xml', { sample });

  const { statuses, tests } = await run();

  expect(statuses).toEqual({ 's::b': 'failed', 's::a': 'passed' });
  expect(tests[0]?.message).toHaveLength(3000);
});

test('a report that is cut short passes nothing', async () => {
  const { run } = await withCommand('cp sample junit.xml; exit 1', {
    sample: PASSING.slice(0, -5),
  });

  expect(await run()).toMatchObject({
    tests: [],
    loadFailures: [{ message: expect.stringContaining('junit.xml is not a whole report') }],
  });
});

test('a failure that no test accounts for is passed on', async () => {
  const { run } = await withCommand('cp sample junit.xml; echo coverage too low; exit 1');

  expect((await run()).complaint).toBe('coverage too low');
});

test('node:test’s ids have their file, groups and quotes, and a file that does not load fails', async () => {
  const file = (code: string) => `const { describe, it } = require('node:test');\n${code}\n`;
  const { run } = await withCommand(
    'node --test --test-reporter=junit --test-reporter-destination="$CIH_JUNIT_DIR/all.xml"',
    {
      'a.test.js': file(`require('./absent'); it('twin', () => {});`),
      'b.test.js': file(`it('twin', () => {}); describe('g', () => it('says "hi"', () => {}));`),
      'c.test.js': file(`it('twin', () => {}); for (const n of [1]) it('row ' + n, () => {});`),
    },
  );

  const { statuses, loadFailures } = await run();

  expect(Object.keys(statuses)).toEqual([
    'b.test.js::twin',
    'b.test.js::g > says "hi"',
    'c.test.js::twin',
    'c.test.js::row 1',
  ]);
  expect(loadFailures).toMatchObject([{ path: 'a.test.js' }]);
});

test.each([
  ['unittest-xml-reporting', 'unittest.loader._FailedTest', 'tests.test_a', 'tests/test_a.py'],
  ['pytest', '', 'tests.test_a', 'tests/test_a.py'],
  ['jest-junit', 'Test suite failed to run', 'a.test.js', 'a.test.js'],
])('%s’s stand-in for a file that does not load fails the file', async (_, group, name, path) => {
  const sample = `<testsuite><testcase classname="${group}" name="${name}"><error message="no x"/></testcase>
    <testcase classname="tests.test_b.T" name="#7 test_b"/></testsuite>`;
  const files = { sample, [path]: '', 'tests/test_b.py': '' };
  const { run } = await withCommand('cp sample junit.xml; exit 1', files);

  expect(await run()).toMatchObject({
    tests: [{ id: 'tests.test_b.T::test_b', file: 'tests/test_b.py' }],
    loadFailures: [{ path, message: 'no x' }],
  });
});

test('TAP gives ids without its numbers, and passes nothing if it stops early', async () => {
  const sample = `TAP version 14\r
# sums\r
ok 1 adds\r
not ok 2 - carries\r
  ---\r
  ok: 3\r
  ...\r
# Subtest: outer\r
    ok 1 - inner # SKIP no time\r
    1..1\r
ok 3 - outer # time=3ms\r
1..3\r
`;
  const { root, run } = await withCommand('cp sample "$CIH_JUNIT_DIR/all.tap"; exit 1', { sample });

  expect((await run()).statuses).toEqual({
    'sums::adds': 'passed',
    'sums::carries': 'failed',
    'outer::inner': 'skipped',
    '::outer': 'passed',
  });
  writeFiles(root, { sample: sample.replace('1..3', '1..4') });
  expect(await run()).toMatchObject({ tests: [], loadFailures: [{ path: '' }] });
});

test.each([
  ['node t.js', 0, { '::all': 'passed' }],
  ['node t.js && exit 1', 0, { '::all': 'failed' }],
  ['node t.js', 1, { '::one': 'passed' }],
])(
  'the advice for the script "%s" names it, and its command %i works',
  async (test, at, statuses) => {
    const files: Record<string, string> = {
      'package.json': JSON.stringify({ scripts: { test } }),
      't.js': 'console.log("1..1\\nok 1 one")',
    };
    const read = async (path: string) => files[path] ?? null;
    const advice = await junitAdvice({ files: Object.keys(files), read } as PackageView);
    const commands = [...advice.matchAll(/--test-command (.*)/g)].map(([, word = '']) =>
      parse(word),
    );

    expect(advice).toContain(`package.json is "${test}"`);
    const { run } = await withCommand(String(commands[at]), files);
    expect((await run()).statuses).toEqual(statuses);
  },
);
