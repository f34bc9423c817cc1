// Every path here is from the top of the repo, with forward slashes.

/** An expected failure counts as `skipped`, and a failed subtest makes its test `failed`. */
export type TestStatus = 'passed' | 'failed' | 'skipped' | 'hung' | 'crashed';

export interface TestOutcome {
  /** The same in every worktree and on every run, so it holds no absolute path and no time. */
  id: string;
  /** The file that holds the test; empty if the runner cannot tell. */
  file: string;
  status: TestStatus;
  /** Why it did not pass: a one-line summary first, and at most a few thousand characters. */
  message?: string;
  /** It failed on an assertion, rather than on some other error. */
  assertion?: boolean;
  /**
   * For a test that does not run in turn with those of its file. `apart` is a doctest that is compiled
   * without them, so that only its own text and the source matter to it.
   */
  runs?: 'concurrently' | 'apart';
  seconds?: number;
}

/** Tests that could not be imported or compiled. Every test at or under `path` counts as failed. */
export interface LoadFailure {
  /** A file, a folder, or empty for the whole suite. */
  path: string;
  message: string;
}

/** By file and line, for each watched line that ran: some of the tests whose own body ran it. */
export type Coverage = Record<string, Record<number, string[]>>;

/** Coverage names this many tests for one line, and after those only the first of each file. */
export const TESTS_PER_LINE = 25;

/** What to watch in each file: the statements on some lines, all of them, or a test's assertions. */
export type Watch = Record<string, number[] | null | 'assertions'>;

/** A branch within a watched statement, such as an arm of a conditional expression, or an assertion. */
export interface Part {
  kind: 'branch' | 'assertion';
  /** Where its statement starts. */
  line: number;
  span: [line: number, column: number, endLine: number, endColumn: number];
  /** For an assertion, the outermost function around it. */
  within?: string;
  /** As in `Coverage`; null if it never ran. */
  tests: string[] | null;
}

/** Watched code that may have run without reporting. */
export interface Unwatched {
  path: string;
  /** The first and the last; null for the whole file. */
  lines: [number, number] | null;
  why:
    | 'compiled-elsewhere'
    | 'source-read'
    | 'import-hook'
    | 'no-probe'
    | 'not-built'
    | 'probes-fail';
}

/** What a run that was asked to `watch` adds to its outcomes. */
export interface ProbeResults {
  coverage?: Coverage;
  parts?: Record<string, Part[]>;
  /** The lines that also ran at import, or in a fixture. */
  ranOutsideTests?: Record<string, number[]>;
  unwatched?: Unwatched[];
}

/** How the tests ended under one mutant of a `screen`. */
export interface Screened {
  /** Some test did not pass. */
  noticed: boolean;
  /** The test that failed on an assertion. */
  caughtBy?: string;
}

export interface SuiteWarning {
  /** Empty, with line 0, if the warning points outside the repo. */
  path: string;
  line: number;
  /** Its class and its first line. */
  message: string;
  count: number;
}

export interface LineRange {
  from: number;
  to: number;
}

/** The files that a run wrote in its checkout, and that git does not ignore. */
export interface SuiteOutput {
  created: string[];
  /** Tracked files that now differ or are gone, once for each range of old lines that do. */
  rewritten: (LineRange & { path: string })[];
  /** All tracked files that it wrote, even with the same content. */
  touched: string[];
}

export interface Outcomes extends ProbeResults {
  tests: TestOutcome[];
  loadFailures: LoadFailure[];
  /** The test files that the runner collected, except source that only holds doctests. */
  testFiles: string[];
  /** The files and folders that skipped themselves as they loaded, each with its reason. */
  skippedFiles?: Record<string, string>;
  /** The report may leave out tests that did not load, and give some other failure in their place. */
  mayOmitTests?: boolean;
  /** For a `repeat`: how the two sessions compare. Absent if there was no second one. */
  repeated?: 'same' | 'different';
  /** For a `screen`: one for each trial. Absent if the tests cannot be screened. */
  screened?: Screened[];
  /** For a `survey`: the lines of the statements in each watched file that was loaded. */
  statements?: Record<string, number[]>;
  /** The 100 most frequent warnings and deprecations. Present for any whole run of pytest. */
  warnings?: SuiteWarning[];
  /**
   * For each source file that the run loaded: how many statements it has, and the lines of those
   * that never ran. Present in the baseline that `preflight` made with pytest, so only for a run's
   * first commit. Absent if that tree's baseline was cached already, or the probes broke a test.
   */
  unexecuted?: Record<string, { statements: number; missed: number[] }>;
  /** What the suite said when it failed as a whole though no test did, as at a coverage floor. */
  complaint?: string;
  /** Present for a run of the whole suite. */
  written?: SuiteOutput;
}

export interface TestLookup {
  status: TestStatus | 'unloadable' | 'missing';
  message: string;
}

export function isUnder(path: string, folder: string): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`);
}

/** Looks tests up in a run, those that it never reached included. */
export function testFinder(run: Outcomes): (test: TestOutcome) => TestLookup {
  const byId = new Map(run.tests.map((test) => [test.id, test]));

  return ({ id, file }) => {
    const found = byId.get(id);
    if (found) return { status: found.status, message: found.message ?? '' };

    const failure = run.loadFailures.find(({ path }) => isUnder(file, path));
    if (failure) return { status: 'unloadable', message: failure.message };
    return { status: 'missing', message: '' };
  };
}

/** Code that only failing or skipped tests ran is as good as untested. */
export function countsAsTested({ tests }: Outcomes): (ranBy: string[]) => boolean {
  const failing = new Set(tests.filter((test) => !passes(test)).map(({ id }) => id));
  return (ids) =>
    ids.length === 0 || ids.length >= TESTS_PER_LINE || ids.some((id) => !failing.has(id));
}

export function withoutProbeResults<T extends Outcomes>(run: T): T {
  const none = { parts: undefined, ranOutsideTests: undefined, unwatched: undefined };
  return { ...run, ...none, coverage: undefined, statements: undefined };
}

export function coverageThatCounts(run: Outcomes): Coverage | undefined {
  const { coverage } = run;
  const counts = countsAsTested(run);
  const kept = Object.entries(coverage ?? {}).map(([path, lines]) => [
    path,
    Object.fromEntries(Object.entries(lines).filter(([, ids]) => counts(ids))),
  ]);
  return coverage && Object.fromEntries(kept);
}

/** Skipped and missing tests neither pass nor fail. */
export function fails({ status }: Pick<TestLookup, 'status'>): boolean {
  return status !== 'passed' && status !== 'skipped' && status !== 'missing';
}

export function passes({ status }: Pick<TestLookup, 'status'>): boolean {
  return status === 'passed';
}
