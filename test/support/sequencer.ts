import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** The files that take longest, or mostly wait. One that began late would run on alone. */
const FIRST = [
  /package\/tarball\./,
  /e2e\/(loop|ticket|trouble|recovery|agents|faults)\./,
  /gate\/(judge|runners\/(verdicts|js))\./,
  /\/e2e\//,
  /\/(ui|server)\.test/,
  /\/test\/(activities\/(gate|agents|demo)|client|cli|workers)\//,
];

function rankOf({ moduleId }: TestSpecification) {
  const rank = FIRST.findIndex((pattern) => pattern.test(moduleId));
  return rank === -1 ? FIRST.length : rank;
}

export class HeavyFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    return (await super.sort(files)).sort((one, other) => rankOf(one) - rankOf(other));
  }
}
