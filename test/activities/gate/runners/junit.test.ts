import { expect, test } from 'vitest';
import { junit } from '../../../../activities/gate/runners/junit/runner.js';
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
