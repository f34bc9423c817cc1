import { baselineWarnings, whyUnusable } from '../../rules/gate/baseline.js';
import { tally } from '../../rules/gate/compare.js';
import type { Project } from '../../schemas/project.js';
import type { PreflightResult } from '../../schemas/verdict.js';
import { repoWarnings } from '../git/index.js';
import type { Scope } from '../process/scope.js';
import { CannotRun, unlessUnrunnable } from './cannot-run.js';
import { conditionWarnings } from './conditions.js';
import { storeOverview } from './overview.js';
import { Suite } from './suite.js';
import { surveyedBaseline } from './survey.js';

/** Runs and caches the baseline, so that what is wrong shows before any agent is paid. */
export async function preflight(
  { project, commit }: { project: Project; commit: string },
  scope: Scope,
): Promise<PreflightResult> {
  const warnings = await repoWarnings(project, commit);

  const result = await unlessUnrunnable(async (): Promise<PreflightResult> => {
    const suite = await Suite.open(project, commit, scope);
    warnings.push(...(suite.tools.warnings ?? []));
    const { installation } = await suite.environments.of(commit);
    if (installation.kind !== 'installed') {
      warnings.push(
        `The packages that an earlier run added could not be installed:\n${installation.cause}`,
      );
    }

    const baseline = await surveyedBaseline(suite, commit);
    const unusable = whyUnusable(baseline);
    if (unusable) throw new CannotRun(unusable);
    warnings.push(...baselineWarnings(baseline));

    await storeOverview(suite, commit);
    warnings.push(...(await conditionWarnings(suite, commit, baseline)));
    const { runner, tools } = suite;
    const summary = tally(baseline);
    return { kind: 'ready', runner: runner.name, test_command: tools.command, summary, warnings };
  });

  if (result.kind === 'ready') return result;
  return { ...result, cause: [result.cause, ...warnings].join('\n') };
}
