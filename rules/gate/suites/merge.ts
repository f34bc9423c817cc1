import {
  type Coverage,
  fails,
  type Outcomes,
  type Part,
  passes,
  type TestOutcome,
} from '../outcomes.js';

/** Undefined if no run has the record. */
function mergeRecords<T>(
  records: (Record<string, T> | undefined)[],
  join: (a: T, b: T) => T,
): Record<string, T> | undefined {
  if (records.every((record) => record === undefined)) return undefined;
  const merged: Record<string, T> = {};
  for (const [key, value] of records.flatMap((record) => Object.entries(record ?? {}))) {
    const old = merged[key];
    merged[key] = old === undefined ? value : join(old, value);
  }
  return merged;
}

function union<T>(a: T[], b: T[]): T[] {
  return [...new Set([...a, ...b])];
}

/** Suites of one language put the same probes into a file, in the same order. */
function joinParts(a: Part[], b: Part[]): Part[] {
  if (a.length !== b.length) return a.length > b.length ? a : b;
  return a.map((part, index) => {
    const other = b[index]?.tests ?? null;
    return {
      ...part,
      tests: part.tests && other ? union(part.tests, other) : (part.tests ?? other),
    };
  });
}

/** A test that two suites run, as with other flags, has failed if it did in either. */
function mergeTests(runs: TestOutcome[][]): TestOutcome[] {
  const rank = (test: TestOutcome): number => (fails(test) ? 2 : Number(passes(test)));
  const merged = new Map<string, TestOutcome>();
  for (const test of runs.flat()) {
    const other = merged.get(test.id);
    if (!other || rank(test) > rank(other)) merged.set(test.id, test);
  }
  return [...merged.values()];
}

/** The runs of several suites on one commit, as one run. Code counts as run if any of them ran it. */
export function mergeOutcomes(runs: Outcomes[]): Outcomes {
  const each = <Key extends keyof Outcomes>(key: Key): Outcomes[Key][] =>
    runs.map((run) => run[key]);
  const repeats = new Set(each('repeated'));
  const written = each('written').filter((output) => output !== undefined);
  return {
    tests: mergeTests(each('tests')),
    loadFailures: each('loadFailures').flat(),
    testFiles: each('testFiles').flat(),
    skippedFiles: mergeRecords(each('skippedFiles'), (first) => first),
    mayOmitTests: each('mayOmitTests').some(Boolean),
    repeated: repeats.size === 1 ? runs[0]?.repeated : undefined,
    screened: runs.length === 1 ? runs[0]?.screened : undefined,
    complaint: each('complaint').filter(Boolean).join('\n') || undefined,
    warnings: runs.flatMap(({ warnings = [] }) => warnings),
    written: {
      created: written.flatMap(({ created }) => created),
      rewritten: written.flatMap(({ rewritten }) => rewritten),
      touched: written.flatMap(({ touched }) => touched),
    },
    coverage: mergeRecords<Coverage[string]>(
      each('coverage'),
      (a, b) => mergeRecords<string[]>([a, b], union) ?? {},
    ),
    parts: mergeRecords(each('parts'), joinParts),
    ranOutsideTests: mergeRecords(each('ranOutsideTests'), union),
    unwatched: runs.flatMap(({ unwatched = [] }) => unwatched),
    unexecuted: mergeRecords(each('unexecuted'), (a, b) => ({
      ...a,
      missed: a.missed.filter((line) => b.missed.includes(line)),
    })),
  };
}
