// Tells a test that has a new id from one that is gone.
import { groupBy } from '../group-by.js';
import type { ChangeAnalysis, Named } from './analysis.js';
import { type Outcomes, passes, type TestOutcome } from './outcomes.js';
import { hasTitles, isTitle, titleName } from './title-names.js';

/** The classes and the function that an id names, and its parameters. Only titles have spaces. */
function partsOf({ id }: TestOutcome): { names: string[]; row: string } {
  const [, name = '', row = ''] = /^(?:.*?::)?([^[]*)(.*)/s.exec(id) ?? [];
  if (name.includes(' ')) return { names: (name + row).split(' > '), row: '' };
  return { names: name.split(/::|\./), row };
}

/** Whether the test is one of these functions, or in one of these classes. */
export function isAmong(test: TestOutcome, named: Named[]): boolean {
  const { names } = partsOf(test);
  return named.some(
    ({ path, name }) =>
      path === test.file && (isTitle(name) ? hasTitles(test.id, [name]) : names.includes(name)),
  );
}

/** The ids of the old tests that were moved, renamed or relabelled, and end as they did. */
export function movedTests(
  before: Outcomes,
  after: Outcomes,
  { moves, keptRows }: Pick<ChangeAnalysis, 'moves' | 'keptRows'>,
): Set<string> {
  const [oldIds, newIds] = [before, after].map(({ tests }) => new Set(tests.map(({ id }) => id)));
  const renames = new Map(moves.map(({ from, to }) => [from.name, to.name]));
  const renamed = (text: string): string =>
    text.replace(/\w+/g, (word) => renames.get(word) ?? word);
  const fresh = groupBy(
    after.tests.filter(({ id }) => !oldIds?.has(id)),
    (test) => `${test.file} ${partsOf(test).names.at(-1)}`,
  );
  const movesFrom = groupBy(moves, ({ from }) => from.path);

  const moved = new Set<string>();
  const taken = new Set<TestOutcome>();
  for (const test of before.tests.filter(({ id }) => !newIds?.has(id))) {
    const { names, row } = partsOf(test);
    const name = names.at(-1) ?? '';
    const homes = [{ path: test.file, name }].concat(
      (movesFrom.get(test.file) ?? []).map(({ from, to }) => ({
        ...to,
        name:
          from.name === name
            ? to.name
            : from.name === titleName(name)
              ? to.name.slice(1, -1)
              : name,
      })),
    );
    const free = [...new Set(homes.map(({ path, name }) => `${path} ${name}`))]
      .flatMap((home) => fresh.get(home) ?? [])
      .filter((next) => !taken.has(next) && (passes(next) || next.status === test.status));
    const successor =
      free.find((next) => [row, renamed(row)].includes(partsOf(next).row)) ??
      (isAmong(test, keptRows) ? free[0] : undefined);
    if (!successor) continue;
    taken.add(successor);
    moved.add(test.id);
  }
  return moved;
}
