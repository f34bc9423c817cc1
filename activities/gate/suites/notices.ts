// Names the suites that do not check a change, so that none is dropped in silence.
import { firstLine } from '../../../rules/gate/format.js';
import { languageOfCode } from '../../../rules/gate/suites/languages.js';
import { isSamePackage, mayRun } from '../../../rules/gate/suites/scope.js';
import { listFiles } from '../../git/index.js';
import { unlessUnrunnable } from '../cannot-run.js';
import type { CombinedSuite } from './combined.js';
import { dependantsOutside } from './detect.js';
import { findSuites } from './find.js';

const HOW = 'To run a suite with a command of your own, list it in suites as FOLDER=COMMAND.';

function furtherCalls(all: CombinedSuite['all']): { name: string; why: string }[] {
  return all.flatMap(({ spec, tools }) =>
    (tools.notRun ?? []).map((command) => ({
      name: `"${command}"`,
      why: `cih makes only a script's first call, of ${spec.name}`,
    })),
  );
}

export function leftOutWarnings({ all, leftOut }: CombinedSuite): string[] {
  return [...leftOut, ...furtherCalls(all)].map(
    ({ name, why }) =>
      `No change will be checked by the tests of ${name}, since ${why}${why.includes('\n') ? '\n' : '. '}${HOW}`,
  );
}

/** A cause's first line often only introduces the second. */
function briefly(why: string): string {
  return firstLine(why.replace(/:\n\s*/, ': '), 300);
}

/** `missing` is for a verdict's evidence. `touched` has those that the changed files belong to. */
export async function suitesNotRun(
  { project, all, specs, active, leftOut }: CombinedSuite,
  { base, head }: { base: string; head: string },
  changed: string[],
): Promise<{ missing: string[]; touched: string[] }> {
  const before = await findSuites(project, base);
  const after = await unlessUnrunnable(() => findSuites(project, head));
  const known = [...before.specs, ...before.leftOut];
  const added = ('specs' in after ? [...after.specs, ...after.leftOut] : []).filter(
    (suite) => !known.some((old) => isSamePackage(old, suite)),
  );
  const places = [
    ...leftOut.map((suite) => ({ ...suite, text: `${suite.name}, since ${briefly(suite.why)}` })),
    ...added.map((suite) => ({
      ...suite,
      text: `${suite.name}, a suite that is new in this change, unless another runs them`,
    })),
  ];
  const touched = places.filter((place) =>
    changed.some((path) => languageOfCode(path) && mayRun(place, path, [...specs, ...places])),
  );

  const later = all.filter((suite) => !active.includes(suite)).map(({ spec }) => spec);
  const tree = { project, commit: base, files: await listFiles(project, base) };
  const missing = [
    ...places.map(({ text }) => text),
    ...furtherCalls(all).map(({ name, why }) => `${name}, since ${why}`),
    ...later.map(
      ({ name }) => `${name}, which the change does not seem to affect; they run before it lands`,
    ),
    ...(await dependantsOutside(tree)).map(
      ({ folder }) => `${folder || "the repo's top"}, which uses the target but is outside it`,
    ),
  ];
  return {
    missing: missing.map((text) => `the tests of ${text}`),
    touched: touched.map(({ text }) => `cih did not run the tests of ${text}`),
  };
}
