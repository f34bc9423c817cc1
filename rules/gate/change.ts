import type { Extent, FileAnalysis, FilePart } from './analysis.js';
import type { FileKind } from './classify.js';
import { isAmong } from './moved-tests.js';
import { type Outcomes, passes, type TestOutcome } from './outcomes.js';
import { mayHaveShifted } from './rows.js';

export interface ClassifiedFile {
  path: string;
  status: 'added' | 'modified' | 'deleted';
  mode: string;
  kind: FileKind;
  part?: FilePart;
  /** For the tests inside a file of source: the items whose doctests differ. */
  editedDoctests?: string[];
  /** A manifest that is code, as the package's `setup.py` is. */
  isBuildScript?: boolean;
  /** Null for a file that is not in the runner's language, or does not parse. */
  analysis: FileAnalysis | null;
}

export function pathsOf(files: ClassifiedFile[], ...kinds: FileKind[]): string[] {
  return files.filter(({ kind }) => kinds.includes(kind)).map(({ path }) => path);
}

export function changedLines(files: ClassifiedFile[]): Record<string, number[]> {
  const entries = files.flatMap(({ path, kind, analysis }) =>
    kind === 'source' && analysis?.changedLines.length ? [[path, analysis.changedLines]] : [],
  );
  return Object.fromEntries(entries);
}

const EXTENTS: Extent[] = ['prose', 'arrangement', 'removal', 'code'];

/** The files of these kinds whose edits go further than `extent`. */
export function beyond(
  files: ClassifiedFile[],
  extent: Extent,
  ...kinds: FileKind[]
): ClassifiedFile[] {
  const rank = (one: Extent = 'code'): number => EXTENTS.indexOf(one);
  return files.filter(
    ({ kind, analysis }) => kinds.includes(kind) && rank(analysis?.extent) > rank(extent),
  );
}

/** The tests that do more than `extent`. A page that only gains examples is still documentation. */
export function testsBeyond(files: ClassifiedFile[], extent: Extent): string[] {
  return beyond(files, extent, 'test', 'helper')
    .filter(({ analysis }) => !analysis?.isPage || analysis.lostAssertions.length > 0)
    .map(({ path }) => path);
}

/** Files whose old tests, or doctests, may no longer be what they were. */
export function rewrittenTests(files: ClassifiedFile[]): string[] {
  const rewritten = files.filter(
    ({ status, analysis }) => status !== 'added' && !analysis?.onlyAdds,
  );
  const withExamples = rewritten.filter(({ analysis }) => analysis?.addsExamples);
  return [...pathsOf(rewritten, 'test'), ...pathsOf(withExamples, 'source')];
}

/** Whether a test may no longer be what it was. */
export function rewrittenIn(files: ClassifiedFile[]): (test: TestOutcome) => boolean {
  const paths = new Set(rewrittenTests(files));
  const items = files.flatMap(({ path, editedDoctests = [] }) =>
    editedDoctests.map((name) => ({ path, name })),
  );
  return (test) => (test.runs === 'apart' ? isAmong(test, items) : paths.has(test.file));
}

/** Test files whose old tests green's results do not vouch for: rewritten, or run after a new test. */
export function filesToGuard(
  files: ClassifiedFile[],
  baseline: Outcomes,
  green: Outcomes,
): string[] {
  const old = new Set(baseline.tests.map(({ id }) => id));
  const uncertain = new Set(baseline.tests.filter(rewrittenIn(files)).map(({ file }) => file));
  const hasNewTest = new Set<string>();
  const hasShifted = mayHaveShifted(baseline, green);
  for (const test of green.tests) {
    const { id, file } = test;
    if (hasShifted(test)) uncertain.add(file);
    if (!old.has(id)) hasNewTest.add(file);
    else if (hasNewTest.has(file) && !test.runs) uncertain.add(file);
  }

  const guarding = new Set(baseline.tests.filter(passes).map(({ file }) => file));
  return pathsOf(files, 'test').filter((path) => uncertain.has(path) && guarding.has(path));
}

/** Whether the change to the tests could alter how a test in an untouched file ends. */
export function touchesAllTests(files: ClassifiedFile[]): boolean {
  return files.some(
    ({ kind, analysis }) => kind === 'helper' || (analysis?.affectsOtherFiles ?? kind === 'test'),
  );
}
