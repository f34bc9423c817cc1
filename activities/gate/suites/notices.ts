// Names the suites that do not check a change, so that none is dropped in silence.
import { firstLine } from '../../../rules/gate/format.js';
import { isSamePackage } from '../../../rules/gate/suites/scope.js';
import { unlessUnrunnable } from '../cannot-run.js';
import type { CombinedSuite } from './combined.js';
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

/** For a verdict's missing evidence. */
export async function suitesNotRun(
  { project, all, active, leftOut }: CombinedSuite,
  { base, head }: { base: string; head: string },
): Promise<string[]> {
  const before = await findSuites(project, base);
  const after = await unlessUnrunnable(() => findSuites(project, head));
  const known = [...before.specs, ...before.leftOut];
  const added = ('specs' in after ? [...after.specs, ...after.leftOut] : []).filter(
    (suite) => !known.some((old) => isSamePackage(old, suite)),
  );
  const later = all.filter((suite) => !active.includes(suite)).map(({ spec }) => spec);
  return [
    ...[...leftOut, ...furtherCalls(all)].map(
      ({ name, why }) => `${name}, since ${firstLine(why, 300)}`,
    ),
    ...added.map(
      ({ name }) => `${name}, a suite that is new in this change, unless another runs them`,
    ),
    ...later.map(
      ({ name }) => `${name}, which the change does not seem to affect; they run before it lands`,
    ),
  ].map((text) => `the tests of ${text}`);
}
