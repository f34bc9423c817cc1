import { firstLine } from '../../rules/gate/format.js';
import { type Outcomes, passes } from '../../rules/gate/outcomes.js';
import { count, listSome } from '../../rules/text.js';
import type { Project } from '../../schemas/project.js';
import { fileAt } from '../git/index.js';
import { withheldFromTests } from '../sandbox/withheld.js';

const MOST_FILES_READ = 20;

/**
 * Names the tests that seem to skip or fail for want of something that cih keeps from them.
 * Running them outside the sandbox would settle it, but is never done.
 */
export async function testsKeptFromRunning(
  project: Project,
  commit: string,
  run: Outcomes,
): Promise<string[]> {
  const unpassed = run.tests.filter((test) => !passes(test));
  if (unpassed.length === 0) return [];

  // Where a runner gives no reason for a skip, the test's file may.
  const silent = unpassed.filter(({ file, message }) => file && !message).map(({ file }) => file);
  const sources = new Map<string, string | null>();
  for (const file of [...new Set(silent)].slice(0, MOST_FILES_READ)) {
    sources.set(file, await fileAt(project, commit, file));
  }

  const withheld = await withheldFromTests(project.settings.sandbox);
  const byCause = new Map<string, string[]>();
  for (const { id, file, status, message } of unpassed) {
    // The rest of a failure is a traceback, which may name anything.
    const said = status === 'skipped' ? message : firstLine(message ?? '', 500);
    const text = said || `${id}\n${sources.get(file) ?? ''}`;
    const cause = withheld.find(({ sign }) => sign.test(text))?.cause;
    if (cause) byCause.set(cause, [...(byCause.get(cause) ?? []), id]);
  }
  return [...byCause].map(
    ([cause, ids]) =>
      `${count(ids.length, 'test')} (${listSome(ids, 3)}), probably skipped or failing only because ${cause}`,
  );
}
