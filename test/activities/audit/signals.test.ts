import { expect, test } from 'vitest';
import { planAudits, readScope } from '../../../activities/audit/plan.js';
import { preflight } from '../../../activities/gate/preflight.js';
import { projectOf } from '../../../schemas/project.js';
import { newRun } from '../../support/agent-call.js';
import { newScope } from '../../support/scratch.js';

test("the audit's signals come from the baseline and the check", async () => {
  const { call, stateDir } = await newRun(
    { sandbox: 'off', check_command: 'echo "lib/old.py:1: unused import"' },
    {
      'lib/__init__.py': '',
      'lib/old.py': 'import os\n',
      'lib/sums.py':
        'import warnings\n\n\ndef total(items):\n    if not items:\n        return None\n    warnings.warn("use add", DeprecationWarning)\n    return 1\n',
      'tests/test_sums.py':
        'from lib.sums import total\n\n\ndef test_one():\n    assert total([1]) == 1\n\n\ndef test_two():\n    assert total([2]) == 2\n',
    },
  );
  const { run } = call('high-planner');
  await preflight({ project: projectOf(run), commit: run.base }, newScope());
  const demand = { open: [], freeTeams: 4, affordable: 4, isSteered: false };

  const { scopes, proofs } = await planAudits({ run, head: run.base, demand }, newScope());

  expect(proofs).toEqual(expect.arrayContaining(['fix', 'tests', 'refactor']));
  expect(proofs).not.toContain('perf');
  expect((await readScope(stateDir, scopes[0])).signals).toMatchObject([
    { kind: 'failing_test', path: 'tests/test_sums.py', detail: 'tests/test_sums.py::test_two' },
    { kind: 'untested', path: 'lib/sums.py', lines: [6] },
    { kind: 'untested', path: 'lib/old.py', detail: 'no test loads this file' },
    { kind: 'check', path: 'lib/old.py', lines: [1] },
    { kind: 'warning', path: 'lib/sums.py', detail: expect.stringContaining('use add') },
  ]);
});
