import type { Suspect } from './compare.js';
import { type Outcomes, passes, type TestOutcome, testFinder } from './outcomes.js';

const TRIES = 3;
const EXTRA_TRIES = 7;

/** Runs these tests alone, or with null the whole suite. */
export type Rerun = (tests: TestOutcome[] | null) => Promise<Outcomes>;

export interface FlakyResult {
  /** Held against the change. As soon as there is one, the others may be left undecided. */
  broken: Suspect[];
  flaky: Suspect[];
  /** The flaky tests that have been seen to pass with the change. */
  recovered: string[];
}

class Reruns {
  readonly passed = new Set<Suspect>();
  readonly failed = new Set<Suspect>();

  constructor(private readonly rerun: Rerun) {}

  async try(suspects: Suspect[], grouping: 'alone' | 'together' = 'alone'): Promise<void> {
    if (suspects.length === 0) return;
    const tests = suspects.map(({ test }) => test);
    const find = testFinder(await this.rerun(grouping === 'alone' ? tests : null));
    for (const suspect of suspects) {
      (passes(find(suspect.test)) ? this.passed : this.failed).add(suspect);
    }
  }

  mixed(suspect: Suspect): boolean {
    return this.passed.has(suspect) && this.failed.has(suspect);
  }
}

/** Tells the tests that the change broke from those that are flaky. */
export async function separateFlaky(
  suspects: Suspect[],
  onBase: Rerun,
  onHead: Rerun,
): Promise<FlakyResult> {
  const [base, head] = [new Reruns(onBase), new Reruns(onHead)];
  const old = suspects.filter(({ passedBefore }) => passedBefore);
  const verdict = (broken: Suspect[]): FlakyResult => {
    const flaky = broken.length > 0 ? [] : suspects;
    const recovered = flaky.filter((suspect) => head.passed.has(suspect));
    return { broken, flaky, recovered: recovered.map(({ test }) => test.id) };
  };

  await head.try(suspects);
  if (suspects.some((suspect) => !suspect.passedBefore && head.failed.has(suspect))) {
    return verdict([...head.failed]);
  }

  for (let round = 0; round < TRIES; round++) await base.try(old.filter((s) => !base.mixed(s)));

  // A test that never passes alone may depend on those before it, which is not flakiness.
  const orderDependent = old.filter((suspect) => !base.passed.has(suspect));
  for (const suspect of orderDependent)
    for (const side of [base, head]) side.failed.delete(suspect);
  await base.try(orderDependent, 'together');

  const stableOnBase = (): Suspect[] => suspects.filter((suspect) => !base.failed.has(suspect));
  const clean = (): Suspect[] => stableOnBase().filter((suspect) => !head.failed.has(suspect));
  const blamed = (): Suspect[] => stableOnBase().filter((suspect) => head.failed.has(suspect));
  await head.try(stableOnBase().filter((suspect) => !orderDependent.includes(suspect)));
  // The last try runs the whole suite, since a change can break a test by what it leaves behind.
  if (blamed().every((suspect) => head.passed.has(suspect))) await head.try(clean(), 'together');

  // A test that passes now and then on head may just have been lucky on base.
  const doubtful = (suspect: Suspect): boolean =>
    suspect.passedBefore && head.passed.has(suspect) && !orderDependent.includes(suspect);
  for (let round = 0; round < EXTRA_TRIES && blamed().every(doubtful); round++) {
    await base.try(blamed());
  }
  return verdict(blamed());
}
