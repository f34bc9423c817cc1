import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { callAgent } from '../../../activities/agents/call.js';
import { callFolder } from '../../../activities/agents/call-folder.js';
import { provideTools } from '../../../activities/agents/project-tools.js';
import * as overview from '../../../activities/gate/overview.js';
import { readBlob } from '../../../state/blobs.js';
import { offerFiles } from '../../../state/offers.js';
import { store } from '../../../system/files.js';
import { newRun } from '../../support/agent-call.js';
import { sharedFixture } from '../../support/clean-up.js';
import { newScope, scratch, writeFiles } from '../../support/scratch.js';

// The package is found only through the gate's PYTHONPATH, and the linter only through its PATH.
const FILES = {
  '.gitignore': '.venv\n',
  'src/maths.py': 'def double(n):\n    return n * n\n',
  'tests/test_maths.py': `from maths import double

def test_two():
    assert double(2) == 4

def test_broken():
    assert False
`,
};
const SETTINGS = {
  setup_command: `python3 -m venv --system-site-packages --without-pip .venv
    python3 -c 'import sys; print(*sys.path, sep="\\n")' > "$(echo .venv/lib/*/site-packages)/outer.pth"
    printf '#!/bin/sh\\necho E501 too long; exit 1\\n' > .venv/bin/own-lint; chmod +x .venv/bin/own-lint`,
  check_command: 'own-lint',
  gate_trials: 2,
};
const TEST_COMMAND = './.venv/bin/python -m pytest';

const project = sharedFixture(() => newRun(SETTINGS, FILES, TEST_COMMAND));

function executorWith(settings: object) {
  const call = project().call('executor');
  return { ...call, run: { ...call.run, config: { ...call.run.config, ...settings } } };
}

describe('an executor in the sandbox', () => {
  const answered = sharedFixture(async () => {
    const agent_command = `{
      sed -i.old 's/n \\* n/n * 2/' src/maths.py; rm src/maths.py.old
      "$CIH_TRIAL_COMMAND" tidy; "$CIH_TRIAL_COMMAND" docs
      printf '\\ndef test_three():\\n    assert double(3) == 6\\n' >> tests/test_maths.py
      "$CIH_TRIAL_COMMAND"; "$CIH_TRIAL_COMMAND"; }; echo '{"summary": ""}'`;
    const result = await callAgent(executorWith({ agent_command }), newScope());
    const read = (blob) => readBlob(project().stateDir, blob);
    return { prompt: await read(result.prompt), printed: await read(result.transcript) };
  });

  test("gets the gate's verdict on its working tree, a bounded number of times", () => {
    expect(answered().printed).toMatch(
      /^Not judged: "tidy".*\nRefused: A "docs" proof[\s\S]*\n1 trial left.\nProven: [\s\S]*test_three[\s\S]*\n0 trials left.\nNo trials are left/,
    );
  });

  test('is told which tests and checks fail already', () => {
    expect(answered().prompt).toMatch(/fail already:[\s\S]*test_broken[\s\S]*E501 too long/);
    expect(answered().prompt).not.toContain('test_two');
  });
});

test("an external agent can run its prompt's commands as given, on its own files", async () => {
  const call = executorWith({ agent: 'external' });
  const files = offerFiles(callFolder(project().stateDir, call.key).scratch);
  const pending = callAgent(call, newScope());
  const offer = await vi.waitFor(() => JSON.parse(readFileSync(files.offer, 'utf8')), 120_000);
  const commands = /The test suite:\s+```data\n(.*)[\s\S]*?```data\n(.*)/.exec(
    readFileSync(files.prompt, 'utf8'),
  );
  writeFiles(offer.workspace, { 'src/maths.py': 'def double(n):\n    return 41\n' });

  const printed = execFileSync('/bin/sh', ['-c', `(${commands[1]}); (${commands[2]}); true`], {
    cwd: offer.workspace,
    env: { PATH: '/usr/bin:/bin' },
    encoding: 'utf8',
  });
  await store(files.answer, { summary: '' });
  await pending;

  expect(printed).toMatch(/assert 41 == 4[\s\S]*E501 too long/);
});

test.each([
  [59, 0],
  [150, 480],
  [900, 1800],
])('a suite of %i seconds gives a call %i more', async (seconds, extraSeconds) => {
  const root = scratch();
  writeFiles(join(root, '.git'), { HEAD: '' });
  vi.spyOn(overview, 'suiteOverview').mockResolvedValueOnce({
    seconds,
    env: {},
    root,
    failing: {},
  });

  const tools = await provideTools(executorWith({}), { root, cwd: root }, newScope());

  expect(tools.extraSeconds).toBe(extraSeconds);
});
