import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { tailOf } from '../../rules/text.js';
import { Refusal } from '../../schemas/errors.js';
import { withLock } from '../../state/lock.js';
import { cacheHome } from '../../system/paths.js';
import { type ProcessResult, runTool } from '../process/run.js';
import type { Scope } from '../process/scope.js';

const NAMES = ['python3', 'python'];

// The bundled project's `pythonpath` setting came with pytest 7.
const HAS_PYTEST = 'import pytest, sys; assert pytest.version_tuple >= (7,); print(sys.executable)';

/** The path of a Python that has pytest: one on PATH, or else a venv that is made in the cache. */
export async function pythonWithPytest(say: (line: string) => void, scope: Scope): Promise<string> {
  const run = (...argv: string[]): Promise<ProcessResult> =>
    runTool({ argv, cwd: '/', timeoutSeconds: 600 }, scope);
  const firstThatRuns = async (pythons: string[], script: string): Promise<string | null> => {
    for (const python of pythons) {
      const { exitCode, stdout } = await run(python, '-c', script);
      if (exitCode === 0) return stdout.trim();
    }
    return null;
  };

  const found = await firstThatRuns(NAMES, HAS_PYTEST);
  if (found) return found;

  const venv = join(cacheHome(), 'demo-python');
  const python = join(venv, 'bin', 'python');

  const install = async (): Promise<string> => {
    if (await firstThatRuns([python], HAS_PYTEST)) return python;
    const plain = await firstThatRuns(NAMES, 'import sys, venv; print(sys.executable)');
    if (!plain) throw new Refusal('the demo needs Python 3, and there is none on PATH; install it');

    say(`No Python with pytest was found, so pytest is being installed in ${venv}`);
    await rm(venv, { recursive: true, force: true });
    for (const step of [
      [plain, '-m', 'venv', venv],
      [python, '-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', 'pytest'],
    ]) {
      const { exitCode, stdout, stderr } = await run(...step);
      if (exitCode === 0) continue;
      throw new Refusal(
        `pytest could not be installed for the demo: ${tailOf(stdout + stderr)}\n` +
          'Put a Python that has pytest on PATH, and try again.',
      );
    }
    return python;
  };
  return withLock(`${venv}.lock`, install, scope.signal);
}
