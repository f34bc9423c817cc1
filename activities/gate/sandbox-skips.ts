import { firstLine } from '../../rules/gate/format.js';
import { type Outcomes, passes } from '../../rules/gate/outcomes.js';
import { groupBy } from '../../rules/group-by.js';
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
  const wholeFiles = [
    ...Object.entries(run.skippedFiles ?? {}).map(([file, message]) => ({
      file,
      message,
      status: 'skipped',
    })),
    ...run.loadFailures.map(({ path, message }) => ({ file: path, message, status: 'failed' })),
  ].map((each) => ({ ...each, id: `all of ${each.file || 'the suite'}` }));
  const unpassed = [...run.tests.filter((test) => !passes(test)), ...wholeFiles];
  if (unpassed.length === 0) return [];

  const withheld = await withheldFromTests(project.settings.sandbox);
  const causeIn = (text: string) => withheld.find(({ sign }) => sign.test(text))?.cause;
  // The rest of a failure is a traceback, which may name anything.
  const causes = new Map(
    unpassed.map((test) => [test, causeIn(firstLine(test.message || test.id, 500))]),
  );

  // Where no reason in a file names a cause, as with "not configured", the file's text may.
  const vague = [...groupBy(unpassed, ({ file }) => file)]
    .filter(
      ([file, tests]) => file && withheld.length > 0 && !tests.some((test) => causes.get(test)),
    )
    .map(([file, tests]) => ({
      file,
      tests: tests.filter(({ status, message }) => status === 'skipped' || !message),
    }))
    .filter(({ tests }) => tests.length > 0);
  for (const { file, tests } of vague.slice(0, MOST_FILES_READ)) {
    const cause = causeIn((await fileAt(project, commit, file)) ?? '');
    for (const test of tests) causes.set(test, cause);
  }

  const byCause = groupBy(
    unpassed.filter((test) => causes.get(test)),
    (test) => causes.get(test) ?? '',
  );
  return [...byCause].map(([cause, tests]) => {
    const ids = tests.map(({ id }) => id);
    return `${count(ids.length, 'test')} (${listSome(ids, 3)}), probably skipped or failing only because ${cause}`;
  });
}
