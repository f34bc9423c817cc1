import { beyond, testsBeyond } from '../../../rules/gate/change.js';
import { flag, idsOf } from '../../../rules/gate/flags.js';
import { changedData } from '../../../rules/gate/housekeeping.js';
import { movedTests } from '../../../rules/gate/moved-tests.js';
import { passes, testFinder } from '../../../rules/gate/outcomes.js';
import { refusal, refuse } from '../../../rules/gate/refusals.js';
import { listSome } from '../../../rules/text.js';
import { coverageGaps } from '../coverage-gaps.js';
import { sameBehaviourFlags } from '../reading/flags.js';
import { changeToRead } from '../reading/load.js';
import { replayCalls } from '../replay/replay.js';
import type { ProofInput, Prover } from './prover.js';
import { checkVanishedNames } from './vanished.js';

/** The tests only follow what is moved or renamed, and execute every changed line. */
export const refactor: Prover = {
  isPossible: ({ tools }) => tools.givesCoverage === true,

  checkFiles(files) {
    const tests = testsBeyond(files, 'arrangement');
    if (tests.length === 0) return;
    throw refusal(
      `A "refactor" proof leaves the tests unchanged, but for following a move or a rename, and this changes more in ${listSome(tests)}.`,
      'Restore that. A change in behaviour takes the "fix" proof.',
    );
  },

  // An old test that uses an old name fails on the new code. Its new version is the same test.
  async revise(input, failing) {
    const { change, base, green } = input;
    const { files, analysis } = change;
    await checkVanishedNames(input);
    const [now, moved] = [testFinder(green.run), movedTests(base.run, green.run, analysis)];
    const rewritten = beyond(files, 'arrangement', 'test').map(({ path }) => path);
    const following = failing.filter(
      ({ test }) =>
        analysis.moves.length > 0 &&
        !rewritten.includes(test.file) &&
        (passes(now(test)) || moved.has(test.id)),
    );
    return { revised: idsOf(following), prove: () => prove(input) };
  },
};

async function prove(input: ProofInput): Promise<string> {
  const { change, base } = input;
  // No test runs a build script such as `setup.py`. It is flagged, as any manifest is.
  const gaps = await coverageGaps(
    input,
    change.files.filter((file) => !file.isBuildScript),
  );
  if (!gaps) throw refuse.noEvidence('refactor', 'line coverage from the runner');
  if (!base.run.tests.some(passes)) throw refuse.noEvidence('refactor', 'a test that passes');

  if (gaps.unwatched.length > 0)
    throw refuse.noEvidence('refactor', `coverage of ${listSome(gaps.unwatched)}`);
  const places = gaps.source;
  if (places.length > 0) {
    throw refusal(
      `The old tests must execute every line that a refactor changes, and miss ${listSome(places, 10)}.`,
      'Leave those lines as they were, or cover them first under a "tests" proof.',
    );
  }
  input.flags.push(...sameBehaviourFlags(await changeToRead(input)));
  await replayCalls(input);
  const data = changedData(change.files).map((path) => `${path} is data that the program may read`);
  input.flags.push(...flag('may-change-behaviour', [...data, ...change.analysis.editsAtLoad]));
  return 'The tests check what they did before, still pass, and execute every changed line.';
}
