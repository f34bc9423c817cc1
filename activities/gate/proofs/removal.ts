import type { ClassifiedFile } from '../../../rules/gate/change.js';
import { beyond, testsBeyond } from '../../../rules/gate/change.js';
import { silenced } from '../../../rules/gate/compare.js';
import { flag, idsOf } from '../../../rules/gate/flags.js';
import { programBeyond } from '../../../rules/gate/housekeeping.js';
import { isAmong, movedTests } from '../../../rules/gate/moved-tests.js';
import { passes, testFinder } from '../../../rules/gate/outcomes.js';
import { refusal, refuse } from '../../../rules/gate/refusals.js';
import { count, listSome } from '../../../rules/text.js';
import { isParsed } from '../syntax/languages.js';
import type { ProofInput, Prover } from './prover.js';
import { checkVanishedNames } from './vanished.js';

/** The files in which more happens than that whole definitions, or files of data, are deleted. */
export function notOnlyRemoving(files: ClassifiedFile[]): string[] {
  const kept = files.filter(({ status, analysis }) => status !== 'deleted' || analysis);
  return [
    ...programBeyond(kept, 'removal').map(({ path }) => path),
    ...testsBeyond(kept, 'removal'),
  ];
}

export function removesCode(files: ClassifiedFile[]): boolean {
  return beyond(files, 'arrangement', 'source').some(
    ({ analysis }) => analysis?.extent === 'removal',
  );
}

/** Code goes together with its own tests, nothing else refers to it, and all other tests pass. */
export const removal: Prover = {
  isPossible: ({ runner }) => isParsed(runner.conventions.code),

  checkFiles(files) {
    const others = notOnlyRemoving(files);
    if (others.length > 0) {
      throw refusal(
        `A "removal" proof only deletes whole functions, classes, constants or files, with their tests and imports, but this changes more in ${listSome(others)}.`,
        'Restore that. A change to code that stays takes the "refactor" or the "fix" proof.',
      );
    }
    if (!removesCode(files))
      throw refusal('A "removal" proof needs source code that is deleted, and there is none.');
  },

  async revise(input, failing) {
    const { change, base, green, flags } = input;
    await checkVanishedNames(input);
    const now = testFinder(green.run);
    const moved = movedTests(base.run, green.run, change.analysis);
    const gone = silenced(base.run, green.run).filter(
      (test) => now(test).status === 'missing' && !moved.has(test.id),
    );
    const others = gone.filter((test) => !isAmong(test, change.analysis.ownTests));

    // A test can use code without naming it, as through a command. Then it fails without that code.
    const failed = new Set(idsOf(failing));
    const unrelated = others.filter((test) => passes(test) && !failed.has(test.id));
    if (unrelated.length > 0) {
      throw refusal(
        `A removal may delete only the tests of what it removes, and these pass without it: ${listSome(unrelated.map(({ id }) => id))}.`,
        'Restore them.',
      );
    }
    flags.push(
      ...flag(
        'test-removed',
        others.map(({ id }) => id),
      ),
    );

    // The old version of a test that stays may import what is gone.
    const staying = failing.filter(({ test }) => passes(now(test)) || moved.has(test.id));
    const revised = [...gone.map(({ id }) => id), ...idsOf(staying)];
    return { revised, prove: () => prove(input, gone.length) };
  },
};

function prove(input: ProofInput, tests: number): string {
  const { change, green } = input;
  if (!green.run.tests.some(passes)) throw refuse.noEvidence('removal', 'a test that passes');

  // Each assertion that went was in a deleted test, or named removed code.
  input.flags = input.flags.filter(({ id }) => id !== 'assertion-removed');
  const data = programBeyond(change.files, 'removal').map(
    ({ path }) => `${path} is deleted, and code may read it`,
  );
  input.flags.push(...flag('still-referenced', data));
  return `Code is removed with ${count(tests, 'test')} of its own, no other code names it, and all other tests pass.`;
}
