// What the gate's own conditions mean for a run or a verdict, said so that nothing is skipped silently.
import { liftWarnings } from '../../rules/gate/forbidden.js';
import type { Outcomes } from '../../rules/gate/outcomes.js';
import { strayFileFlags, suiteOutputWarnings } from '../../rules/gate/stray-files.js';
import { listFiles } from '../git/index.js';
import { unrunCheckWarnings } from '../init/unrun-checks.js';
import { failingCheckWarnings } from './check.js';
import type { ProofInput } from './proofs/prover.js';
import { testsKeptFromRunning } from './sandbox-skips.js';
import { collisionNotice } from './slots.js';
import type { CombinedSuite } from './suites/combined.js';

/** For the start of a run. */
export async function conditionWarnings(
  suite: CombinedSuite,
  commit: string,
  baseline: Outcomes,
): Promise<string[]> {
  const kept = await testsKeptFromRunning(suite.project, commit, baseline);
  return [
    ...kept.map((tests) => `No change will be checked by ${tests}.`),
    ...suiteOutputWarnings(baseline.written),
    ...(await failingCheckWarnings(suite, commit)),
    ...(await unrunCheckWarnings(suite.project, commit)),
  ];
}

/** For a verdict, whatever its proof. */
export async function noteConditions(input: ProofInput): Promise<void> {
  const { suite, change, base, green, evidence, flags } = input;
  const { project } = suite;
  const kept = await testsKeptFromRunning(project, green.commit, green.run);
  evidence.missing.push(...kept.map((tests) => `the outcome of ${tests}`));
  evidence.missing.push(
    ...change.analysis.unparsed.map(
      (place) => `a comparison of the edits, since cih's parser cannot read ${place}`,
    ),
  );
  evidence.notice = (await collisionNotice(project)) ?? undefined;

  const files = {
    base: await listFiles(project, change.base),
    head: await listFiles(project, change.head),
  };
  // A resumed run and the readers of a verdict's JSON see no warning at the start.
  const lifts = liftWarnings(
    files.head,
    project.settings.forbidden_paths,
    project.target.subfolder,
  );
  evidence.missing.push(
    ...lifts.map((warning) => `a limit on paths, if you meant one: ${warning}`),
  );
  const written = [base, green].flatMap(({ run }) => run.written ?? []);
  flags.push(...strayFileFlags(change.files, files, written));
}
