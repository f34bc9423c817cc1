import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { identify, runsHere } from '../../system/process-identity.js';
import { until } from '../../test/support/cih.js';
import { audit, FIXES, PROJECT, pytestFile } from '../../test/support/project.js';
import { git } from '../../test/support/repo.js';
import { ONE_ITERATION, scriptedRun } from '../../test/support/scripted-run.js';

const TEAMS = ['a', 'b', 'c', 'd', 'e'];

// A run is named for the changes that it holds. With more than one, it waits until that name is released.
const CONFTEST = `import json, os, pathlib, subprocess, time

FOLDER = pathlib.Path(os.environ["QUEUE_FOLDER"])
NAME = "".join(id for id in "abcde" if os.path.exists(f"tests/test_{id}.py"))


def note(event, session):
    if len(NAME) < 2:
        return
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
    facts = dict(event=event, name=NAME, commit=commit, pid=os.getpid(), tests=len(session.items))
    with open(FOLDER / "suites.jsonl", "a") as log:
        log.write(json.dumps(facts) + "\\n")


def pytest_collection_finish(session):
    note("start", session)
    while len(NAME) > 1 and not (FOLDER / NAME).exists():
        time.sleep(0.1)


def pytest_sessionfinish(session):
    note("end", session)
`;

const UNSTEADY = `from conftest import FOLDER, NAME


def test_unsteady():
    assert NAME != "acde"
    if NAME == "acd" and not (FOLDER / "failed").exists():
        (FOLDER / "failed").touch()
        assert False
`;

// A test that failed would be run again alone, and so would wait for the suite behind it.
const SKIPS_ONCE_A_LANDS = `import pytest

from lib.new_b import seven


def test_seven_again():
    if seven(5) != 7:
        pytest.skip()
    assert seven(5) == 7
`;

function adding(id: string, body: string, more: Record<string, string> = {}) {
  const source = `from lib.a import double\n\n\ndef seven(n):\n    return ${body}\n`;
  const tests = pytestFile(`new_${id}`, 'seven', 'seven(5) == 7');
  return { files: { [`lib/new_${id}.py`]: source, [`tests/test_${id}.py`]: tests, ...more } };
}

function linesOf(file: string) {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}

const REVIEWERS = Object.fromEntries(
  TEAMS.map((id) => [`${id}/execution-reviewer`, { after: [`approve-${id}`] }]),
);

function watching(run: ReturnType<typeof scriptedRun>) {
  run.env.QUEUE_FOLDER = run.folder;
  const events = (type: string) =>
    linesOf(join(run.stateDir, 'events.jsonl')).filter((event) => event.type === type);
  const suites = (event: string) =>
    linesOf(join(run.folder, 'suites.jsonl')).filter((one) => one.event === event);
  const suite = (event: string, name: string, times = 1) =>
    until(() => suites(event).filter((one) => one.name === name)[times - 1]);

  /** Lets these teams into the queue, in this order. */
  async function lineUp(teams: string[]) {
    for (const id of teams) await run.reached(`${id}/execution-reviewer`);
    for (const id of teams) {
      run.release(`approve-${id}`);
      await until(() =>
        events('stage_entered').some(({ team, stage }) => team === id && stage === 'queue'),
      );
    }
  }
  return { events, suites, suite, lineUp };
}

test('changes are tested ahead, land in turn as tested, and pay only for their own faults', async () => {
  const run = scriptedRun(
    {
      audits: [audit(...TEAMS)],
      'a/executor': FIXES['a/executor'],
      // b depends on the bug that a fixes, and c conflicts with b.
      'b/executor': adding('b', 'double(n)', {
        'NEWS.md': 'b\n',
        'tests/test_b.py': SKIPS_ONCE_A_LANDS,
      }),
      'c/executor': adding('c', 'n + 2', { 'NEWS.md': 'c\n' }),
      'd/executor': adding('d', 'n + 2'),
      'e/executor': adding('e', 'n + 2'),
      ...REVIEWERS,
    },
    { ...PROJECT, 'conftest.py': CONFTEST, 'tests/test_unsteady.py': UNSTEADY, 'NEWS.md': '\n' },
  );
  const start = () =>
    run.start(
      ...ONE_ITERATION,
      ...['--max-teams-per-iteration', '5', '--max-parallel-suites', '2'],
      ...['--integration-retries', '0'],
    );
  const { events, suites, suite, lineUp } = watching(run);

  const first = start();
  await lineUp(TEAMS);

  // The change in front fails, and those behind it start again without it.
  await suite('start', 'ab');
  const doomed = identify((await suite('start', 'abd')).pid);
  run.release('ab');
  await suite('start', 'ac');
  await suite('start', 'acd');
  expect(runsHere(doomed)).toBe(false);

  first.child.kill('SIGKILL');
  await first.done;
  const second = start();
  await suite('start', 'ac', 2);
  await suite('start', 'acd', 2);

  // e's run is over before the one under it, in which the test that e breaks is flaky.
  run.release('ac');
  run.release('acde');
  await suite('end', 'acde');
  run.release('acd');
  const { json } = await second.done;

  expect(run.subjects(json.branch)).toEqual(['Fix a', 'Fix c', 'Fix d']);
  expect(events('landed')[2].landing.suite).toMatch(/flaky: .*test_unsteady/);
  expect(events('sent_back')).toMatchObject([
    { team: 'b', reason: expect.stringContaining('test_seven_again') },
    { team: 'e', reason: expect.stringContaining('test_unsteady') },
  ]);
  expect(events('waiting')).toEqual([]);
  const { branch } = run.body('iterations/iter-001/teams/b/execution.json');
  expect(git(join(run.stateDir, 'clone.git'), 'show', `${branch}:NEWS.md`)).toBe('b');

  const started = new Set(suites('start').map(({ name }) => name));
  expect([...started].sort()).toEqual(['ab', 'abd', 'ac', 'acd', 'acde']);
  // a lands on the run that proved it. The second run of acd is the flaky test's last try.
  const [c, d] = git(run.repo, 'rev-parse', `${json.branch}~1`, json.branch).split('\n');
  const whole = suites('end').filter(({ tests }) => tests > 1);
  expect(whole.map(({ name, commit }) => [name, commit]).sort()).toEqual([
    ['ab', expect.any(String)],
    ['ac', c],
    ['acd', d],
    ['acd', d],
    ['acde', expect.any(String)],
  ]);
});
