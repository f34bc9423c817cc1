import { pathsOf } from '../../../rules/gate/change.js';
import { untested } from '../../../rules/gate/flags.js';
import { coverageThatCounts, passes } from '../../../rules/gate/outcomes.js';
import { refusal, refuse } from '../../../rules/gate/refusals.js';
import { listSome } from '../../../rules/text.js';
import type { Prover } from './prover.js';

/** The tests are unchanged, and execute every changed line. */
export const refactor: Prover = {
  isPossible: ({ tools }) => tools.givesCoverage === true,

  checkFiles(files) {
    const tests = pathsOf(files, 'test', 'helper');
    if (tests.length > 0) throw refuse.mustNotChange('refactor', 'tests', tests);
  },

  prove({ change, green, base }) {
    const coverage = coverageThatCounts(green.run);
    if (!coverage) throw refuse.noEvidence('refactor', 'line coverage from the runner');
    if (!base.run.tests.some(passes)) throw refuse.noEvidence('refactor', 'a test that passes');

    const places = untested(change.files, coverage);
    if (places.length > 0) {
      throw refusal(
        `The old tests must execute every line that a refactor changes, and miss ${listSome(places, 10)}.`,
        'Leave those lines as they were, or cover them first under a "tests" proof.',
      );
    }
    return 'The tests are unchanged, still pass, and execute every changed line.';
  },
};
