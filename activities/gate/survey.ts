import { fileClassifier } from '../../rules/gate/classify.js';
import { unexecutedIn } from '../../rules/gate/coverage.js';
import { type Outcomes, withoutProbeResults } from '../../rules/gate/outcomes.js';
import { fileSizes } from '../git/read.js';
import type { SuiteResult } from './runners/runner.js';
import { asBaseline, isComplete, type Suite } from './suite.js';

/** Runs the whole suite with a probe on every statement of the source, to learn which never run. */
async function survey(suite: Suite, commit: string): Promise<SuiteResult> {
  if (!suite.tools.givesCoverage) return suite.run(commit, null);

  const { conventions } = suite.runner;
  const sizes = await fileSizes(suite.project, commit);
  const files = [...sizes.keys()];
  const layout = {
    subfolder: suite.project.target.subfolder,
    conventions,
    scripts: [],
    baseFiles: files,
    headFiles: files,
    emptyFiles: files.filter((path) => sizes.get(path) === 0),
  };
  const code = files.filter(suite.isCode);
  const source = (collected: string[]): string[] => {
    const kindOf = fileClassifier({ ...layout, collected });
    return code.filter((path) => kindOf(path) === 'source');
  };

  const watch = Object.fromEntries(source([]).map((path) => [path, null]));
  const result = await suite.watched(commit, null, { watch, survey: true });
  if (result.kind !== 'complete') return result;

  const unexecuted = unexecutedIn(result, source(result.testFiles));
  return { ...withoutProbeResults(result), unexecuted };
}

/** As `suite.baseline`, but if the suite has to run, it also measures what is `unexecuted`. */
export async function surveyedBaseline(suite: Suite, commit: string): Promise<Outcomes> {
  return asBaseline(await suite.cache.once(commit, {}, () => survey(suite, commit), isComplete));
}
