import type { Outcomes, TestOutcome } from '../../../../rules/gate/outcomes.js';
import { readable, withDistinctIds } from '../reported.js';
import type { TestCheckout } from '../runner.js';
import type { TestCase } from './parse.js';
import { sourcesIn } from './sources.js';

/** As converters of TAP and JUnit 5 write it. It would shift when a test is inserted. */
const RUNNING_NUMBER = /^(#\d+|\d+ -|\[\d+\]) (?=\S)/;
/** Node's reporter gives every test this class. */
const NO_CLASS = 'test';

function idOf({ group, suites, name }: TestCase, file: string): string {
  const [unnumberedGroup, title] = [group, name].map((text) => text.replace(RUNNING_NUMBER, ''));
  if (group !== NO_CLASS) return `${unnumberedGroup}::${title}`;
  return `${file || group}::${[...suites, title].join(' > ')}`;
}

/** A failed case that is named for a test file is how tools report that the file did not load. */
export async function outcomesOf(cases: TestCase[], checkout: TestCheckout): Promise<Outcomes> {
  const { fileOf, namedBy } = await sourcesIn(checkout, cases);
  const filesAreTests = cases.every(namedBy) && cases.some(({ status }) => status === 'passed');
  const tests: TestOutcome[] = [];
  const unloadable = new Map<string, string>();

  for (const test of cases) {
    const { status, seconds } = test;
    const file = fileOf(test);
    const message = status === 'passed' ? undefined : readable(test.message, checkout);
    if (status === 'failed' && !filesAreTests && namedBy(test))
      unloadable.set(file, unloadable.get(file) ?? message ?? '');
    else tests.push({ id: readable(idOf(test, file), checkout), file, status, seconds, message });
  }
  return {
    tests: withDistinctIds(tests),
    loadFailures: [...unloadable].map(([path, message]) => ({ path, message })),
    testFiles: [...new Set([...tests.map(({ file }) => file), ...unloadable.keys()])].filter(
      Boolean,
    ),
    mayOmitTests: true,
  };
}
