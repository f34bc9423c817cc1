import { baselineWarnings, whyUnusable } from '../../rules/gate/baseline.js';
import { tally } from '../../rules/gate/compare.js';
import type { Project } from '../../schemas/project.js';
import type { PreflightResult } from '../../schemas/verdict.js';
import { repoWarnings } from '../git/index.js';
import type { Scope } from '../process/scope.js';
import { CannotRun, unlessUnrunnable } from './cannot-run.js';
import { conditionWarnings } from './conditions.js';
import { storeOverview } from './overview.js';
import { proofsOf } from './proofs/index.js';
import { CombinedSuite } from './suites/combined.js';
import { leftOutWarnings } from './suites/notices.js';
import { surveyedBaseline } from './survey.js';

/** Runs and caches the baseline, so that what is wrong shows before any agent is paid. */
export async function preflight(
  { project, commit }: { project: Project; commit: string },
  scope: Scope,
): Promise<PreflightResult> {
  const warnings = await repoWarnings(project, commit);

  const result = await unlessUnrunnable(async (): Promise<PreflightResult> => {
    const suite = await CombinedSuite.open(project, commit, scope, surveyedBaseline);
    warnings.push(...leftOutWarnings(suite));
    for (const each of suite.all) {
      warnings.push(...(each.tools.warnings ?? []));
      const { installation } = await each.environments.of(commit);
      if (installation.kind !== 'installed') {
        warnings.push(
          `The packages that an earlier run added could not be installed:\n${installation.cause}`,
        );
      }
      await surveyedBaseline(each, commit);
    }

    const baseline = await suite.baseline(commit);
    const unusable = whyUnusable(baseline);
    if (unusable) throw new CannotRun(unusable);
    warnings.push(...baselineWarnings(baseline));

    await storeOverview(suite, commit);
    warnings.push(...(await conditionWarnings(suite, commit, baseline)));
    return {
      kind: 'ready',
      runner: suite.name,
      test_command: suite.command,
      summary: tally(baseline),
      warnings,
      proofs: Object.fromEntries(suite.all.map((each) => [each.spec.name, proofsOf([each])])),
    };
  });

  if (result.kind === 'ready') return result;
  return { ...result, cause: [result.cause, ...warnings].join('\n') };
}
