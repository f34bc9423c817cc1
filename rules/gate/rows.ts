// A runner names a row of parameters by its position if it has nothing better, as in `test[case2]`.
// Inserting a row then gives each row below it the id of another.
import { groupBy } from '../group-by.js';
import { firstLine } from './format.js';
import type { Outcomes, TestOutcome } from './outcomes.js';

/** pytest's `[name2]`, JUnit's `test(int)[2]` and `::[2]`, and a name that ends in a number. */
const POSITION = /(?<=[[-][A-Za-z_]\w{0,80}?)\d+(?=[-\]])|(?<=\)\[|::\[)\d+(?=\])|(?: ?#| )\d+$/g;
const GO_SUBTEST = /^([^:\s]*\.(?:Test|Fuzz)[^./\s]*)\/.*/s;

/** Hides what may be a time, a counter, a hash or a UUID. */
export function withoutRandomParts(text: string): string {
  return text.replace(/(?=[a-f]{0,12}\d)[\da-f]{4,}([-_:.T ][\da-f]{2,})*/g, '*');
}

/** The part of an id that all rows of one test share. */
export function functionOf(id: string): string {
  return id
    .replace(/ #?\d+$/, '')
    .replace(/(::[^[]*)\[.*\]$/s, '$1')
    .replace(GO_SUBTEST, '$1');
}

/** The tests that have rows named by position, each with its number of rows. */
export function numberedFunctions({ tests }: Outcomes): Map<string, number> {
  // A number beyond the last row, as in `[sha256]`, is no position.
  const hasPosition = ({ id }: TestOutcome, _: number, rows: TestOutcome[]): boolean =>
    (id.match(POSITION) ?? []).some((text) => Number(text.replace(/\D/g, '')) <= rows.length);
  const numbered = [...groupBy(tests, ({ id }) => functionOf(id))].filter(([, rows]) =>
    rows.some(hasPosition),
  );
  return new Map(numbered.map(([name, rows]) => [name, rows.length]));
}

/** Whether a test is among numbered rows that have grown or shrunk, so that its id may be another's. */
export function mayHaveShifted(before: Outcomes, after: Outcomes): (test: TestOutcome) => boolean {
  const numbered = new Set([before, after].flatMap((run) => [...numberedFunctions(run).keys()]));
  const [old, now] = [before, after].map(({ tests }) => groupBy(tests, ({ id }) => functionOf(id)));
  return ({ id }) => {
    const name = functionOf(id);
    const [was, is] = [old?.get(name), now?.get(name)];
    return numbered.has(name) && was !== undefined && is !== undefined && was.length !== is.length;
  };
}

/** The ids, in each run, of the rows that may have another id in the other run, and end alike there. */
export function movedRows(
  before: Outcomes,
  after: Outcomes,
): { before: Set<string>; after: Set<string> } {
  const hasShifted = mayHaveShifted(before, after);
  const mayMove = (test: TestOutcome): boolean => test.status === 'skipped' || hasShifted(test);
  const keyOf = (test: TestOutcome): string => {
    const id = hasShifted(test) ? test.id.replace(POSITION, '') : test.id;
    // A skipped test is never run again, so nothing else would show that its id varies.
    if (test.status === 'skipped') return withoutRandomParts(id);
    return [id, test.status, withoutRandomParts(firstLine(test.message ?? ''))].join('\n');
  };

  const moved = { before: new Set<string>(), after: new Set<string>() };
  const unpaired = groupBy(after.tests.filter(mayMove).reverse(), keyOf);
  for (const test of before.tests.filter(mayMove)) {
    const partner = unpaired.get(keyOf(test))?.pop();
    if (!partner) continue;
    moved.before.add(test.id);
    moved.after.add(partner.id);
  }
  return moved;
}
