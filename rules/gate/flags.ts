import type { Flag } from '../../schemas/verdict.js';
import { groupBy } from '../group-by.js';
import { clip, listSome } from '../text.js';
import { beyond, type ClassifiedFile, changedLines, pathsOf } from './change.js';
import { isTestSetup } from './classify.js';
import type { Suspect } from './compare.js';
import { placesIn } from './format.js';
import type { Coverage } from './outcomes.js';
import { isCi, isDependencies, isProgram } from './paths.js';
import type { WitnessResult } from './witnesses.js';

const SUBMODULE = '160000';

const MEANINGS = {
  'revised-expectation': 'old tests fail on the new code, and were rewritten to match it',
  'test-removed': 'old tests are gone or skipped',
  'assertion-removed': 'old assertions are gone or altered',
  'tests-rewritten': 'old tests are rewritten, catch nothing new, and may check less',
  'flaky-test': 'tests are flaky, and were not held against the change',
  'witness-misses-change': 'no witness runs a changed source line in its own body',
  'untested-lines': 'no test executes these changed lines',
  'detects-tests': 'the source looks for a test run, or patches the test framework or the clock',
  'still-referenced': 'something may still use what was removed or renamed',
  'may-change-behaviour': 'no test shows a change of behaviour, but the edit looks like one',
  'unneeded-change': 'the tests pass just as well with each of these undone',
  'weak-witness': 'a wrong result could pass the witnesses',
  'knows-tests': 'the source may be fitted to its tests',
  'missing-name': 'new code calls something that does not exist',
  'swallows-errors': 'new code hides failures',
  'new-reach': 'a module does what it never did before',
  'interface-changed': 'callers outside the repo may break',
  'settings-changed': 'runner settings changed, and the tests ran with the old ones',
  'conftest-changed': 'a conftest.py or a set-up file changed, which can alter any test',
  'ci-changed': 'CI files changed',
  'dependencies-changed': 'dependency files changed',
  'call-differs': 'a replayed call ends differently on the new code, in a way that may be meant',
  'suite-complains': 'no test fails, yet the suite as a whole now does',
  'check-output': 'check_command failed before the change too, but now says more',
  'suite-output': 'the suite itself writes these files, so they may be its output',
  'case-collision': 'names differ only in letter case or accents, and collide on macOS and Windows',
  'many-new-files': 'the change adds hundreds of files, which may be generated',
};
type FlagId = keyof typeof MEANINGS;

/** The flag, if it has any subjects. */
export function flag(id: FlagId, subjects: string[]): Flag[] {
  if (subjects.length === 0) return [];
  return [{ id, detail: clip(`${MEANINGS[id]}: ${listSome(subjects, 10)}`, 1000) }];
}

/** One flag for each id, with the subjects of all that had it. */
export function oneOfEach(flags: Flag[]): Flag[] {
  return [...groupBy(flags, ({ id }) => id)].map(([id, same]) => {
    const [first = '', ...rest] = same.map(({ detail }) => detail);
    const subjects = rest.map((detail) => detail.slice(detail.indexOf(': ') + 2));
    return { id, detail: clip([first, ...subjects].join(', '), 2000) };
  });
}

export function idsOf(found: (Suspect | WitnessResult)[]): string[] {
  return found.map(({ test }) => test.id);
}

/** What can be told from the changed files alone. */
export function fileFlags(files: ClassifiedFile[]): Flag[] {
  const lost = files.flatMap(({ path, analysis }) =>
    (analysis?.lostAssertions ?? []).map((text) => `${path} (${clip(text, 100)})`),
  );
  const frameworkLines = files.map(({ path, kind, analysis }) => [
    path,
    kind === 'source' ? (analysis?.frameworkLines ?? []) : [],
  ]);
  const dependencies = files
    .filter(
      ({ path, kind, mode }) => mode === SUBMODULE || (kind !== 'settings' && isDependencies(path)),
    )
    .map(({ path }) => path);
  const paths = files.map(({ path }) => path);

  return [
    ...flag('assertion-removed', lost),
    ...flag('detects-tests', placesIn(Object.fromEntries(frameworkLines))),
    ...flag('settings-changed', pathsOf(files, 'settings')),
    ...flag(
      'conftest-changed',
      beyond(files, 'prose', 'helper')
        .map(({ path }) => path)
        .filter(isTestSetup),
    ),
    ...flag('ci-changed', paths.filter(isCi)),
    ...flag('dependencies-changed', dependencies),
  ];
}

export function revisionFlag(revised: WitnessResult[], withNewInputs: string[] = []): Flag[] {
  const subjects = revised.map(({ test, red }) =>
    red.status === 'unloadable' ? `${test.id} (red failed only at import)` : test.id,
  );
  const reworked = withNewInputs.map(
    (id) => `${id} (its input changed, so the old input is now untested)`,
  );
  return flag('revised-expectation', [...subjects, ...reworked]);
}

/** Changed lines that did not run, and changed programs whose lines could not be watched. */
export function untested(files: ClassifiedFile[], coverage: Coverage): string[] {
  const unexecuted = Object.entries(changedLines(files)).map(([path, lines]) => [
    path,
    lines.filter((line) => !coverage[path]?.[line]),
  ]);
  const unwatched = files.filter(
    ({ path, kind, status, mode, analysis }) =>
      kind === 'source' &&
      status !== 'deleted' &&
      !analysis &&
      (isProgram(path) || (mode === '100755' && !/\.\w+$/.test(path))),
  );
  return [
    ...placesIn(Object.fromEntries(unexecuted)),
    ...unwatched.map(({ path }) => `${path} (its lines cannot be watched)`),
  ];
}
