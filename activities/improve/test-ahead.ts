import { Refused } from '../../rules/gate/refusals.js';
import type { Project } from '../../schemas/project.js';
import { isUnrunnable } from '../gate/cannot-run.js';
import { validateChange } from '../gate/change.js';
import { checkChange } from '../gate/check.js';
import { prioritize } from '../gate/slot-queue.js';
import { CombinedSuite } from '../gate/suites/combined.js';
import type { Scope } from '../process/scope.js';

export interface TestAheadInput {
  project: Project;
  name: string;
  /** The branch as it is now. */
  head: string;
  /** The branch as it will be, if the changes in front land. */
  onto: string;
  commit: string;
}

/**
 * Leaves the runs that `checkLanding` will need in the gate's cache, and judges nothing: `onto` is
 * no baseline until its own run is over and its flaky tests are known.
 */
export async function testAhead(
  { project, head, onto, commit }: TestAheadInput,
  scope: Scope,
): Promise<void> {
  prioritize(scope);
  try {
    await validateChange(project, onto, commit);
    const suite = await CombinedSuite.open(project, onto, scope);
    // The stored run of the branch tells how long to wait for a test that hangs.
    await suite.baseline(head);
    await suite.whole(commit);
    await checkChange(suite, { base: onto, head: commit });
  } catch (error) {
    if (!(error instanceof Refused) && !isUnrunnable(error)) throw error;
  }
}
