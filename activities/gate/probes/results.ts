import {
  type Outcomes,
  type ProbeResults,
  passes,
  TESTS_PER_LINE,
  type TestOutcome,
} from '../../../rules/gate/outcomes.js';
import type { Instrumented } from './instrument.js';

/** The tests that a probe's caller may stand for. */
export type TestsNamed = (caller: string) => TestOutcome[];

/** Who reported each probe. Null stands for code that ran outside any test. */
export type Hits = Map<string, Set<TestOutcome | null>>;

export function addHit(hits: Hits, logLine: string, testsNamed: TestsNamed): void {
  const [, id = '', caller = ''] = /^([^\t]*)\t(.*)$/s.exec(logLine) ?? [];
  const tests = caller === '' ? [] : testsNamed(caller);
  const callers = hits.get(id) ?? new Set();
  for (const test of tests.length > 0 ? tests : [null]) callers.add(test);
  hits.set(id, callers);
}

/** As many as `Coverage` names. */
function idsAmong(callers: Iterable<TestOutcome | null>): string[] {
  const files = new Set<string>();
  const ids: string[] = [];
  for (const test of callers) {
    if (!test || (ids.length >= TESTS_PER_LINE && files.has(test.file))) continue;
    ids.push(test.id);
    if (ids.length >= TESTS_PER_LINE) files.add(test.file);
  }
  return ids;
}

/** A file is null if it could not take probes. */
export function probeResults(
  files: Map<string, Instrumented | null>,
  hits: Hits,
  run: Outcomes,
): Required<ProbeResults & Pick<Outcomes, 'statements'>> {
  const results: ReturnType<typeof probeResults> = {
    ...{ coverage: {}, parts: {}, ranOutsideTests: {}, statements: {} },
    unwatched: [],
  };
  for (const [path, file] of files) {
    const ranges = file?.unwatched.map((line): [number, number] => [line, line]) ?? [null];
    results.unwatched.push(...ranges.map((lines) => ({ path, lines, why: 'no-probe' as const })));
    if (!file || (file.loadingId !== null && !hits.has(file.loadingId))) continue;

    const lines: Record<number, string[]> = {};
    const outside: number[] = [];
    for (const { line, id } of file.statements) {
      const callers = id === null ? new Set([null]) : hits.get(id);
      if (callers) lines[line] = idsAmong(callers);
      if (callers?.has(null)) outside.push(line);
    }
    // An assertion that did not run may belong to a test that was skipped, or failed before it.
    const allPass = run.tests.every((test) => test.file !== path || passes(test));
    results.parts[path] = file.parts
      .filter(({ kind }) => kind === 'branch' || allPass)
      .map(({ id, ...part }) => {
        const callers = hits.get(id);
        return { ...part, tests: callers ? idsAmong(callers) : null };
      });
    if (Object.keys(lines).length > 0) results.coverage[path] = lines;
    results.ranOutsideTests[path] = outside;
    results.statements[path] = file.statements.map(({ line }) => line);
  }
  return results;
}
