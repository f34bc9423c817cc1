import { expect, test } from 'vitest';
import { undoProbeFailures } from '../../../activities/gate/probe-failures.js';
import type { SuiteResult } from '../../../activities/gate/runners/runner.js';

/** Each letter is one run of the only test: it passes, fails, does not load, or pytest errs. */
function runs(letters: string, complaint: string) {
  const left = [...letters];
  const run = async (): Promise<SuiteResult> => {
    const letter = left.shift();
    if (!letter) throw new Error(`one ${complaint} run too many`);
    if (letter === 'e') return { kind: 'error', cause: complaint };
    const test = {
      id: 't.py::t',
      file: 't.py',
      status: letter === 'p' ? 'passed' : 'failed',
    } as const;
    const loadFailures = letter === 'l' ? [{ path: 't.py', message: '' }] : [];
    const tests = letter === 'l' ? [] : [test];
    return { kind: 'complete', tests, loadFailures, testFiles: [], complaint };
  };
  return { run, left };
}

test.each([
  ['passes', 'p', '', 'probed'],
  ['fails either way', 'f', 'f', 'probed'],
  ['is flaky', 'ffp', 'p', 'probed'],
  ['fails only with probes', 'fff', 'pp', 'plain'],
  ['loads only without probes', 'lll', 'pp', 'plain'],
  ['starts only without probes', 'e', 'p', 'plain'],
])('of a test that %s (probed: %s, plain: %s), the %s run counts', async (_, a, b, counts) => {
  const [probed, plain] = [runs(a, 'probed'), runs(b, 'plain')];

  const result = await undoProbeFailures(
    null,
    ['m.py'],
    { probed: probed.run, plain: plain.run },
    new Set(),
  );

  expect(result).toMatchObject({ complaint: counts });
  expect('unwatched' in result).toBe(counts === 'plain');
  expect([...probed.left, ...plain.left]).toEqual([]);
});
