// Each refusal names the rule, the test or file, and what would satisfy the rule.

import type { Proof } from '../../schemas/verdict.js';
import { clip, listSome } from '../text.js';
import type { Suspect } from './compare.js';
import { indented, shortId } from './format.js';
import type { LoadFailure, TestLookup } from './outcomes.js';

/** Thrown to refuse a change. `judge` and `checkLanding` turn it into their result. */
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

export function withMessages(entries: [heading: string, message: string][]): string {
  const full = entries
    .slice(0, SHOWN_IN_FULL)
    .map(([heading, message]) => (message ? `${heading}:\n${indented(message, 2400)}` : heading));
  const rest = entries.slice(SHOWN_IN_FULL).map(([heading]) => heading);
  return [...full, ...(rest.length > 0 ? [`Also: ${listSome(rest, 10)}`] : [])].join('\n');
}

function failures(broken: Suspect[]): string {
  return withMessages(
    broken.map(({ test, result }) => [
      `${shortId(test.id)} ${ENDINGS[result.status]}`,
      result.message,
    ]),
  );
}

function named(broken: Suspect[]): string {
  return listSome(
    broken.map(({ test }) => test.id),
    3,
  );
}

export function refusal(...lines: string[]): Refused {
  return new Refused(lines.filter(Boolean).join('\n'));
}

export const MOST_ADDED_BYTES = 16 * 2 ** 20;

/** A refusal that only one proof gives is in that proof's file. */
export const refuse = {
  empty: () => refusal('Nothing changed: base and head hold the same files.'),

  forbidden: (paths: string[]) =>
    refusal(
      `Forbidden paths are touched: ${listSome(paths)}.`,
      'Leave those files as they were. Only the user can allow one, with a "!" pattern in forbidden_paths.',
    ),

  links: (paths: string[]) =>
    refusal(
      `Links lead out of the repo: ${listSome(paths)}.`,
      'Remove them, or point them at a file in the repo by a relative path.',
    ),

  tooLarge: (largestFirst: string[]) =>
    refusal(
      `The change adds over ${MOST_ADDED_BYTES / 2 ** 20} MiB, most of it in ${listSome(largestFirst, 3)}.`,
      'Leave generated files out, or have git ignore them.',
    ),

  suiteBroken: (cause: string) =>
    refusal(
      'The suite runs without the change, but not with it.',
      'Make it start and finish again.',
      indented(cause, 5000),
    ),

  unloadable: (files: LoadFailure[]) =>
    refusal(
      `Tests cannot be loaded with the change: ${listSome(files.map(({ path }) => path || '.'))}.`,
      'Every test file must import and compile. Runner settings always come from base.',
      withMessages(files.map(({ path, message }) => [path || 'the suite', message])),
    ),

  newlyFailing: (broken: Suspect[]) =>
    refusal(
      `No test may newly fail, but with the change ${named(broken)} did.`,
      'Make them pass, on every run and beside any other tests. Runner settings always come from base.',
      failures(broken),
    ),

  oldTestsBroken: (broken: Suspect[], mayRevise: boolean) =>
    refusal(
      `Old tests, untouched, must pass on the new code, but ${named(broken)} did not.`,
      'Restore the behaviour that they check; deleting, skipping or loosening them does not help.',
      mayRevise
        ? 'If it is meant to change, keep the name of each test, and make it expect the new behaviour so that it fails on the old code.'
        : '',
      failures(broken),
    ),

  checkFails: (command: string, output: string) =>
    refusal(
      `check_command "${clip(command, 300)}" passes without the change and fails with it.`,
      'Fix what it reports:',
      indented(output, 6000),
    ),

  newFindings: (command: string, lines: string[]) =>
    refusal(
      `check_command "${clip(command, 300)}" fails already, and has new findings with the change.`,
      'Fix these; the old ones may stay:',
      indented(lines.join('\n'), 6000),
    ),

  mustNotChange: (proof: Proof, what: string, paths: string[]) =>
    refusal(
      `A "${proof}" proof leaves the ${what} unchanged, but this changes ${listSome(paths)}.`,
      'Restore those files. A change in behaviour takes the "fix" proof.',
    ),

  noEvidence: (proof: Proof, lacking: string) =>
    refusal(
      `A "${proof}" proof needs ${lacking}, and there is none.`,
      'Prove the change as a "fix", with a test that fails without it.',
    ),

  brokenElsewhere: (broken: Suspect[]) =>
    refusal(
      `When every suite ran on the change, ${named(broken)} did not pass.`,
      'Make the change work with all the suites, and with its own runner settings.',
      failures(broken),
    ),

  brokenByMerge: (broken: Suspect[]) =>
    refusal(
      `On top of the changes that landed meanwhile, ${named(broken)} did not pass.`,
      'Make the change work on the new base, with its own runner settings.',
      failures(broken),
    ),
};
