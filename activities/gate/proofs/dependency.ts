import { addedIn, differences, droppedIn } from '../../../rules/gate/dependencies.js';
import { programBeyond } from '../../../rules/gate/housekeeping.js';
import { passes } from '../../../rules/gate/outcomes.js';
import { refusal, refuse } from '../../../rules/gate/refusals.js';
import { listSome } from '../../../rules/text.js';
import { CannotRun } from '../cannot-run.js';
import type { Prover } from './prover.js';

/** The new manifest is installed, and the suite passes on it. `judge` does both for every proof. */
export const dependency: Prover = {
  isPossible: ({ tools }) => tools.installer !== undefined,

  checkFiles(files) {
    const source = programBeyond(files, 'prose').map(({ path }) => path);
    if (source.length > 0) throw refuse.mustNotChange('dependency', 'source', source);
  },

  prove({ dependencies, base }) {
    const { declared, installed, unavailable, unsupported, unchecked } = dependencies;
    if (unavailable) throw new CannotRun(unavailable);
    if (unsupported.length > 0) {
      throw refusal(
        `cih cannot install ${listSome(unsupported)}.`,
        'That says nothing against the change, but it cannot be proven. Leave it for a person to make.',
      );
    }
    if (differences(declared).length === 0) {
      throw refusal(
        'A "dependency" proof needs a change to what a manifest or a lock file asks for.',
      );
    }
    if (!base.run.tests.some(passes)) throw refuse.noEvidence('dependency', 'a test that passes');

    const added = addedIn(declared);
    const isUnchecked = ({ name }: { name: string }): boolean =>
      unchecked.some((one) => one.name === name);
    if (added.length > 0 && added.every(isUnchecked) && droppedIn(declared).length === 0) {
      throw refusal(
        `Nothing of this change is installed here: ${listSome(unchecked.map(({ why }) => why))}.`,
        'That says nothing against it, but it cannot be proven. Leave it for a person to make.',
      );
    }
    return installed
      ? `The suite passes in a new environment, ${installed}.`
      : 'The installed packages satisfy the new manifest, and the suite passes on them.';
  },
};
