import { count, listSome } from '../text.js';
import { failuresIn } from './compare.js';
import { indented } from './format.js';
import { fails, type Outcomes, passes } from './outcomes.js';

const LIKELY_CAUSES: [sign: RegExp, advice: string][] = [
  [/has no attribute 'StashKey'/, 'This pytest is too old; install version 7 or later.'],
  [
    /No module named ['"]?cih_gate/,
    'The test command replaces PYTHONPATH; extend it instead, as in PYTHONPATH="lib:$PYTHONPATH".',
  ],
  [
    /not found$|No such file or directory$/m,
    'A program or file is missing; check test_command, or make it with setup_command.',
  ],
  [
    /unrecognized arguments|Missing required plugins|Unknown config option/,
    'The settings ask for a plugin that is not installed; install the test dependencies.',
  ],
  [
    /ModuleNotFoundError|ImportError|PackageNotFoundError|Cannot find (module|package)/,
    'A dependency or a built file is missing in a fresh checkout; activate the environment that has it, install or build it with setup_command, or name an ignored file in copy_files.',
  ],
  [
    /KeyError: '[A-Z_]+'|\.env\b/,
    'A setting seems to be missing; export it, or bring in an ignored .env with copy_files.',
  ],
  [/Connection ?[Rr]efused|ECONNREFUSED/, 'A service that the tests need seems to be down.'],
];

export function withLikelyCause(problem: string): string {
  const advice = LIKELY_CAUSES.find(([pattern]) => pattern.test(problem))?.[1];
  return `${problem}\n${advice ?? 'The suite must run in a fresh checkout; see test_command, setup_command and copy_files.'}`;
}

/** A suite in which nothing passes and something does not even load is not set up. */
export function whyUnusable(baseline: Outcomes): string | null {
  const [failure] = baseline.loadFailures;
  if (!failure || baseline.tests.some(passes)) return null;
  const what = failure.path || 'the suite';
  return withLikelyCause(
    `No test passes, and ${what} does not load:\n${indented(failure.message)}`,
  );
}

export function baselineWarnings(baseline: Outcomes): string[] {
  const failures = failuresIn(baseline);
  const hung = baseline.tests.filter(({ status }) => status === 'hung').map(({ id }) => id);
  const failure = baseline.tests.find(fails);

  const warnings = [
    baseline.tests.length === 0 &&
      'No tests were found, so nothing guards old behaviour until changes add some. If there are tests, set test_command or tdd_adapter.',
    baseline.tests.length > 0 &&
      !baseline.tests.some(passes) &&
      withLikelyCause(
        `No test passes, so nothing guards old behaviour.\n${indented(failure?.message ?? 'All are skipped.', 600)}`,
      ),
    failures.length > 0 &&
      `${count(failures.length, 'failure')} already, which will be tolerated: ${listSome(failures)}`,
    hung.length > 0 &&
      `Stopped as hung: ${listSome(hung)}. If they are only slow, raise test_timeout.`,
  ];
  return warnings.filter((warning) => warning !== false);
}
