// Each refusal names the rule, the test or file, and what would satisfy the rule.

import { clip, count } from '../text.js';
import type { Suspect } from './compare.js';
import type { LoadFailure, TestLookup } from './outcomes.js';
import { indented, shortId, some } from './words.js';

/** Ends the judging of a change. It is caught at the top, where it becomes a verdict. */
export class Refused extends Error {
  override readonly name = 'Refused';
}

const SHOWN_IN_FULL = 3;
const ENDINGS: Record<TestLookup['status'], string> = {
  passed: 'passes',
  failed: 'fails',
  skipped: 'is skipped',
  hung: 'hangs',
  crashed: 'crashes the runner',
  unloadable: 'cannot be loaded',
  missing: 'no longer runs',
};

function shown(entries: [heading: string, message: string][]): string {
  const full = entries
    .slice(0, SHOWN_IN_FULL)
    .map(([heading, message]) => (message ? `${heading}:\n${indented(message, 2400)}` : heading));
  const rest = entries.slice(SHOWN_IN_FULL).map(([heading]) => heading);
  return [...full, ...(rest.length > 0 ? [`Also: ${some(rest, 10)}`] : [])].join('\n');
}

function failures(broken: Suspect[]): string {
  return shown(
    broken.map(({ test, finding }) => [
      `${shortId(test.id)} ${ENDINGS[finding.status]}`,
      finding.message,
    ]),
  );
}

function named(broken: Suspect[]): string {
  return some(
    broken.map(({ test }) => test.id),
    3,
  );
}

const because = (...lines: string[]): Refused => new Refused(lines.filter(Boolean).join('\n'));

export const MOST_ADDED_BYTES = 16 * 2 ** 20;

export const refuse = {
  empty: () => because('Nothing changed: base and head hold the same files.'),

  forbidden: (paths: string[]) =>
    because(`Forbidden paths are touched: ${some(paths)}.`, 'Leave those files as they were.'),

  links: (paths: string[]) =>
    because(
      `Links lead out of the repo: ${some(paths)}.`,
      'Remove them, or point them at a file in the repo by a relative path.',
    ),

  tooLarge: (largestFirst: string[]) =>
    because(
      `The change adds over ${MOST_ADDED_BYTES / 2 ** 20} MiB, most of it in ${some(largestFirst, 3)}.`,
      'Leave generated files out, or have git ignore them.',
    ),

  suiteBroken: (cause: string) =>
    because(
      'The suite runs without the change, but not with it.',
      'Make it start and finish again.',
      indented(cause, 5000),
    ),

  unloadable: (files: LoadFailure[]) =>
    because(
      `Tests cannot be loaded with the change: ${some(files.map(({ path }) => path || '.'))}.`,
      'Every test file must import and compile. Runner settings always come from base.',
      shown(files.map(({ path, message }) => [path || 'the suite', message])),
    ),

  newlyFailing: (broken: Suspect[]) =>
    because(
      `No test may newly fail, but with the change ${named(broken)} did.`,
      'Make them pass, on every run and in any company. Runner settings always come from base.',
      failures(broken),
    ),

  oldTestsBroken: (broken: Suspect[], mayRevise: boolean) =>
    because(
      `Old tests, untouched, must pass on the new code, but ${named(broken)} did not.`,
      'Restore the behaviour that they check; deleting, skipping or loosening them does not help.',
      mayRevise
        ? 'If it is meant to change, keep the name of each test, and make it expect the new behaviour so that it fails on the old code.'
        : '',
      failures(broken),
    ),

  noSourceChange: () =>
    because(
      'A fix must change the source, and this changes only tests or runner settings.',
      'Change the code that is at fault; tests alone take the "tests" proof.',
    ),

  noWitness: (tried: string[], unsteady: string[], unloadable: LoadFailure[]) =>
    because(
      'A fix needs a witness: a test that fails without the change and passes with it.',
      tried.length + unsteady.length === 0 ? 'No test that passes is new, edited or mended.' : '',
      unsteady.length > 0 ? `Results were not the same when repeated: ${some(unsteady)}.` : '',
      tried.length > 0 && unsteady.length === 0
        ? `These do not fail on the old source: ${some(tried)}.`
        : '',
      'Add a test that calls the changed code and asserts the new behaviour, with the same result on every run. It must be in a file that the runner collects, and not be skipped.',
      shown(
        unloadable.map(({ path, message }) => [`${path || 'The suite'} does not load`, message]),
      ),
    ),

  checkFails: (command: string, output: string) =>
    because(
      `check_command "${clip(command, 300)}" passes without the change and fails with it.`,
      'Mend what it reports:',
      indented(output, 6000),
    ),

  mustNotChange: (proof: string, what: string, paths: string[]) =>
    because(
      `A "${proof}" proof leaves the ${what} unchanged, but this changes ${some(paths)}.`,
      'Restore those files. A change in behaviour takes the "fix" proof.',
    ),

  noNewTests: () =>
    because(
      'A "tests" proof needs new or stronger tests that pass, and there are none.',
      'Add them in a file that the runner collects.',
    ),

  noKill: (tried: number, survivors: string[]) =>
    because(
      'New tests must catch a fault that the old tests miss, and these catch none.',
      tried === 0
        ? 'They run no source line that a fault can be put into.'
        : `Of ${count(tried, 'mutant')} of the source that they run, each was left alive or is caught by an old test already.`,
      survivors.length > 0 ? `They do not notice: ${some(survivors, 8)}.` : '',
      'Assert exact results of behaviour that no old test checks. Only a failed assertion counts.',
    ),

  notExecuted: (places: string[]) =>
    because(
      `The old tests must execute every line that a refactor changes, and miss ${some(places, 10)}.`,
      'Leave those lines as they were, or cover them first under a "tests" proof.',
    ),

  noEvidence: (proof: string, lacking: string) =>
    because(
      `A "${proof}" proof needs ${lacking}, and there is none.`,
      'Prove the change as a "fix", with a test that fails without it.',
    ),

  benchmarkBroken: (cause: string) =>
    because('The benchmark runs without the change, but not with it.', indented(cause, 4000)),

  notFaster: (measured: string) =>
    because(
      'The benchmark must improve by at least 5% and by more than its noise.',
      `Measured: ${measured}.`,
      'Speed up the code that it exercises; its own files are taken from base.',
    ),

  brokenByMerge: (broken: Suspect[]) =>
    because(
      `On top of the changes that landed meanwhile, ${named(broken)} did not pass.`,
      'Make the change work on the new base, with its own runner settings.',
      failures(broken),
    ),
};
