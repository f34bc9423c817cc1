import { stripVTControlCharacters } from 'node:util';
import type { TestOutcome } from '../../../rules/gate/outcomes.js';
import type { TestCheckout } from './runner.js';

export const LONGEST_MESSAGE = 3000;

/** A tool's output without colours and the worktree's path, which differs from run to run. */
export function readable(text: string, { root }: Pick<TestCheckout, 'root'>): string {
  const plain = stripVTControlCharacters(text).replaceAll(`${root}/`, '').replaceAll(root, '.');
  return plain.trim().slice(0, LONGEST_MESSAGE);
}

/** Numbers tests that share a name, so that one's pass never hides another's failure. */
export function withDistinctIds(tests: TestOutcome[]): TestOutcome[] {
  const taken = new Set<string>();
  const counts = new Map<string, number>();
  return tests.map((test) => {
    let { id } = test;
    while (taken.has(id)) {
      const count = (counts.get(test.id) ?? 1) + 1;
      counts.set(test.id, count);
      id = `${test.id} #${count}`;
    }
    taken.add(id);
    return { ...test, id };
  });
}
