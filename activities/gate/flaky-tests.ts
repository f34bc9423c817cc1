import { join } from 'node:path';
import type { TestOutcome } from '../../rules/gate/outcomes.js';
import type { Project } from '../../schemas/project.js';
import { statePaths } from '../../state/paths.js';
import { listIfPresent, readDisposable, store } from '../../system/files.js';
import { sha256 } from '../../system/sha256.js';

type FlakyTest = Pick<TestOutcome, 'id' | 'file'>;

/** It has a file for each test, so that teams need no lock. */
function folderOf({ stateDir }: Project): string {
  return join(statePaths(stateDir).cache, 'flaky');
}

export async function recordFlaky(project: Project, tests: FlakyTest[]): Promise<void> {
  for (const { id, file } of tests) await store(join(folderOf(project), sha256(id)), { id, file });
}

/** The tests that the gate or the merge queue has found flaky in this run, in the order of their ids. */
export async function knownFlaky(project: Project): Promise<FlakyTest[]> {
  const folder = folderOf(project);
  const names = (await listIfPresent(folder)).filter((name) => /^[0-9a-f]+$/.test(name));
  const tests = await Promise.all(
    names.map((name) => readDisposable<FlakyTest>(join(folder, name))),
  );
  return tests.filter((test) => test !== null).sort((a, b) => (a.id < b.id ? -1 : 1));
}
