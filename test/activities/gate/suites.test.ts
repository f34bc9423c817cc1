import { symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { judge } from '../../../activities/gate/judge.js';
import { checkLanding } from '../../../activities/gate/landing.js';
import { mergeEnvironments } from '../../../activities/gate/suites/combined.js';
import { findSuites } from '../../../activities/gate/suites/find.js';
import { FIX, gateOn, JUNIT, LIBRARY, LOANS, sharedGate } from '../../support/gate.js';
import { findProgram, needs } from '../../support/needs.js';
import { scratch } from '../../support/scratch.js';

const goTest = (file: string, text: string) => `package api

import (
	"os"
	"strings"
	"testing"
)

func TestAgrees(t *testing.T) {
	text, _ := os.ReadFile("${file}")
	if !strings.Contains(string(text), "${text}") {
		t.Fatal("it no longer agrees")
	}
}
`;
const API = {
  'api/go.mod': 'module api\n\ngo 1.20\n',
  'api/limits_test.go': goTest('../limits.json', '10'),
  'limits.json': '{"most": 10}\n',
};
const RUBY = { 'site/Gemfile': '', 'site/spec/page_spec.rb': '' };

describe.runIf(needs('go'))('with a Python suite and a Go suite', () => {
  const fines = goTest(`../${LOANS}`, 'return 3 - used').replace('Agrees', 'Renewals');
  const shared = sharedGate({ ...LIBRARY, ...API, ...RUBY, 'api/fines_test.go': fines });

  test('the start of a run names both, with their proofs, and the one that cih cannot run', async () => {
    expect(await shared().preflight()).toMatchObject({
      summary: '4 tests passed',
      test_command: expect.stringMatching(/pytest && \(cd \.\/api && go test \.\/\.\.\.\)$/),
      proofs: { pytest: expect.arrayContaining(['refactor']), 'go in api': expect.any(Array) },
      warnings: [expect.stringContaining('the tests of Ruby in site, since cih knows no runner')],
    });
  });

  test('a Python fix that breaks the Go test through shared data is refused', async () => {
    const verdict = await shared().judge({ ...FIX, 'limits.json': '{"most": 25}\n' });

    expect(verdict).toMatchObject({ proven: false, reason: expect.stringContaining('TestAgrees') });
  });

  test('a suite that a change does not seem to affect is named, and runs before it lands', async () => {
    const gate = shared();
    const { project, base, scope } = gate;
    const head = await gate.change({
      ...FIX,
      [LOANS]: FIX[LOANS].replace('return 3 - used', 'return (3 - used)'),
    });
    const verdict = await gate.verdictOn(head);
    expect(verdict.proven).toBe(true);
    expect(verdict.evidence.missing).toEqual([
      expect.stringContaining('Ruby in site'),
      expect.stringMatching(/go in api, .* before it lands/),
    ]);

    const [name, change] = ['team', { base, head }];
    expect(
      await checkLanding({ project, name, onto: base, commit: head, change, verdict }, scope),
    ).toEqual({
      kind: 'failed',
      reason: expect.stringMatching(/^When every suite ran.*TestRenewals/),
    });
    expect(
      await judge({ project, name, base, head, proof: 'fix', everySuite: true }, scope),
    ).toMatchObject({ verdict: { proven: false } });
  });

  test('a refusal names the suite of the changed files that was left out', async () => {
    const verdict = await shared({ skip_suites: ['api'] }).judge({ 'api/a.go': 'package api\n' });

    expect(verdict.reason).toMatch(
      /\ncih did not run the tests of go in api, since skip_suites.*$/,
    );
  });

  test('a suite joins once its tool is installed', async () => {
    const go = join(scratch(), 'go');
    const gate = gateOn({ ...LIBRARY, ...API }, { suites: ['.', `api=${go} test ./...`] });
    expect(await gate.preflight()).toMatchObject({ runner: 'pytest' });

    symlinkSync(findProgram('go') ?? '', go);

    expect(await gate.preflight()).toMatchObject({ runner: 'pytest, go in api' });
  });
});

test('a further suite that cannot run is named with its cause, and the rest is judged', async () => {
  const gate = gateOn({ ...LIBRARY, ...RUBY }, { suites: ['.', 'site=no-such-runner'] });

  expect(await gate.judge(FIX)).toMatchObject({
    proven: true,
    evidence: {
      missing: expect.arrayContaining([
        expect.stringMatching(/junit in site, since they cannot run here: .*no-such-runner/),
      ]),
    },
  });
});

test('a package whose tests the top suite runs is not run again, and one that it leaves out is', async () => {
  const inPackage = (name: string) => ({
    [`${name}/pyproject.toml`]: `[project]\nname = "${name}"\n`,
    [`${name}/test_${name}.py`]: 'def test_it():\n    assert True\n',
  });
  const gate = gateOn({
    ...LIBRARY,
    'pytest.ini': '[pytest]\ntestpaths = tests one\n',
    ...inPackage('one'),
    ...inPackage('two'),
  });
  const result = await gate.preflight();

  expect(result).toMatchObject({ runner: 'pytest, pytest in two', summary: '4 tests passed' });
});

const member = (name: string, uses = '') => ({
  [`${name}/pyproject.toml`]: `[project]\nname = "my_${name}"\ndependencies = [${uses}]\n`,
  [`${name}/tests/__init__.py`]: '',
  [`${name}/tests/test_it.py`]: 'def test_it():\n    assert True\n',
});

test('packages whose tests do not load together each run alone, and the top does not run', async () => {
  const gate = gateOn({ 'pyproject.toml': '', ...member('one'), ...member('two') });

  expect(await gate.preflight()).toMatchObject({
    runner: 'pytest in one, pytest in two',
    summary: '2 tests passed',
    warnings: [],
  });
});

test('tests that load only from a top with no manifest run from there', async () => {
  const gate = gateOn({
    'app/requirements.txt': '',
    'app/size.py': 'SIZE = 1\n',
    'app/tests/test_size.py': 'from app.size import SIZE\n\n\ndef test_it():\n    assert SIZE\n',
  });

  expect(await gate.preflight()).toMatchObject({ runner: 'pytest', warnings: [] });
});

test('with one package as the target, those that use it are named as not run', async () => {
  const files = { ...member('one'), ...member('two', '"My-One>=1"'), ...member('three') };
  const gate = gateOn(files, {}, { subfolder: 'one' });
  const { evidence } = await gate.judge({ 'one/README.md': 'One.\n' }, 'docs');

  expect(evidence.missing).toEqual(['the tests of two, which uses the target but is outside it']);
});

test("an agent's search paths have the folders of every suite", () => {
  const merged = mergeEnvironments([
    { PYTHONPATH: 'one', MODE: 'a' },
    { PYTHONPATH: 'two', MODE: 'b' },
  ]);

  expect(merged.PYTHONPATH?.split(delimiter).slice(0, 2)).toEqual(['one', 'two']);
  expect(merged.MODE).toBe('a');
});

describe('the settings', () => {
  const shared = sharedGate({ ...LIBRARY, ...API, ...RUBY });
  async function found(settings: object) {
    const gate = shared(settings);
    const { specs, leftOut } = await findSuites(gate.project, await gate.change({}));
    return [...specs.map(({ name }) => name), ...leftOut.map(({ name, why }) => `${name}: ${why}`)];
  }
  const ruby = 'Ruby in site: cih knows no runner for them';

  test.each([
    [{}, ['pytest', 'go in api', ruby]],
    [{ tdd_adapter: 'pytest' }, ['pytest', 'go in api: tdd_adapter names one suite alone', ruby]],
    [{ test_command: 'make' }, ['pytest', 'go in api: test_command names one suite alone', ruby]],
    [
      { suites: ['api', 'site=make xml'] },
      ['go in api', 'junit in site', 'pytest: suites does not list them'],
    ],
    [{ skip_suites: ['.=pytest'] }, ['go in api', 'pytest: skip_suites names them', ruby]],
  ])('%j give %j', async (settings, suites) => {
    expect(await found(settings)).toEqual(suites);
  });

  test.each([
    [{ suites: ['web'] }, '"web" names a folder that the commit does not have'],
    [{ skip_suites: ['apl'] }, 'no suite. The suites are: pytest, go in api, Ruby in site.'],
    [{ skip_suites: ['.', 'api'] }, 'leaves no suite to run'],
  ])('%j are refused', async (settings, cause) => {
    await expect(found(settings)).rejects.toThrow(cause);
  });
});

test('a suite that the change itself adds is named as not run', async () => {
  const gate = gateOn(LIBRARY, JUNIT);
  const { evidence } = await gate.judge({ ...FIX, ...API });

  expect(evidence.missing).toContainEqual(
    expect.stringContaining('go in api, a suite that is new'),
  );
});
