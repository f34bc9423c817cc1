import { pathsOf } from '../../../rules/gate/change.js';
import { indented } from '../../../rules/gate/format.js';
import { passes } from '../../../rules/gate/outcomes.js';
import { type Refused, refusal, refuse } from '../../../rules/gate/refusals.js';
import { type Comparison, race, type Scores, scoreIn } from '../../../rules/noise.js';
import { withLock } from '../../../state/lock.js';
import type { Environment } from '../../process/environment.js';
import { shell } from '../../process/run.js';
import { isBenchmarkFile } from '../benchmark-files.js';
import { CannotRun } from '../cannot-run.js';
import { launch, outputTail } from '../launch.js';
import { sameBehaviourFlags } from '../reading/flags.js';
import { changeToRead } from '../reading/load.js';
import { replayCalls } from '../replay/replay.js';
import type { TestCheckout } from '../runners/runner.js';
import { Slots } from '../slots.js';
import { gateLock, withTestCheckout } from '../test-checkout.js';
import type { ProofInput, Prover } from './prover.js';

const GOAL = { direction: 'minimize', margin: 0.05 } as const;

/** The benchmark improves by at least 5%, and by more than its noise. */
export const perf: Prover = {
  isPossible: ({ project }) => project.settings.bench_command !== null,
  prove,
};

/** Head, with the benchmark's own files taken from base. */
function challengerOf({ suite, change }: ProofInput): Promise<string> {
  const own = pathsOf(change.files, 'source', 'docs').filter((path) =>
    isBenchmarkFile(suite.project, path),
  );
  return change.headWithOld([...own, ...pathsOf(change.files, 'settings', 'test', 'helper')]);
}

/** Runs the benchmark on either side. */
function measurer(
  { suite }: ProofInput,
  command: string,
  checkouts: Record<keyof Scores, TestCheckout>,
  environments: Record<keyof Scores, (checkout: TestCheckout) => Promise<Environment>>,
) {
  const timeoutSeconds = suite.project.settings.test_timeout;
  let printsOneScore = true;
  let hasRunOnBase = false;

  return async function measure(side: keyof Scores): Promise<number> {
    hasRunOnBase ||= side === 'champion';
    const env = await environments[side](checkouts[side]);
    const result = await launch(checkouts[side], { argv: shell(command), env, timeoutSeconds });
    const score = result.exitCode === 0 ? scoreIn(result.stdout) : null;

    // The source could print a last line of its own, after the benchmark's.
    const scores = result.stdout.split('\n').filter((line) => scoreIn(line) !== null).length;
    // The order is random, and the change is to blame only for what base does not do too.
    if (!hasRunOnBase && (score === null || scores > 1)) await measure('champion');
    if (side === 'champion') printsOneScore &&= scores === 1;
    else if (printsOneScore && scores > 1) throw benchmarkBroken('It prints a second score.');
    if (score !== null) return score;

    const how =
      result.ending === 'timeout' ? `within ${timeoutSeconds} seconds` : 'and exit with 0';
    const cause = `bench_command "${command}" must print {"score": n} as its last line, ${how}.\n${outputTail(result)}`;
    throw side === 'champion' ? new CannotRun(cause) : benchmarkBroken(cause);
  };
}

function describeComparison({ champion, challenger, gain, rounds }: Comparison): string {
  const [before, after] = [champion, challenger].map((score) => Number(score.toPrecision(4)));
  const change = `${Math.abs(100 * gain).toFixed(1)}% ${gain < 0 ? 'worse' : 'better'}`;
  return `the median score went from ${before} to ${after} (${change}) over ${rounds} interleaved rounds`;
}

async function prove(input: ProofInput): Promise<string> {
  const { suite, base, evidence } = input;
  const { project, scope } = suite;
  const command = project.settings.bench_command;
  if (command === null) throw refuse.noEvidence('perf', 'a bench_command');
  if (!base.run.tests.some(passes)) throw refuse.noEvidence('perf', 'a test that passes');
  input.flags.push(...sameBehaviourFlags(await changeToRead(input)));
  await replayCalls(input);
  const head = await challengerOf(input);
  const environments = {
    champion: await suite.environmentOf(base.commit),
    challenger: await suite.environmentOf(head),
  };
  const old = { commit: base.commit, installs: await suite.installsFor(base.commit) };
  const changed = { commit: head, installs: await suite.installsFor(head) };

  const inSlot = (slot: number): Promise<Comparison> =>
    withTestCheckout({ project, scope, slot }, 'bench-a', old, (champion) =>
      withTestCheckout({ project, scope, slot }, 'bench-b', changed, (challenger) =>
        race(measurer(input, command, { champion, challenger }, environments), GOAL),
      ),
    );
  const lock = gateLock(project, 'bench');
  const result = await withLock(
    lock,
    () => new Slots(project, scope).withOne(inSlot),
    scope.signal,
  );

  const measured = describeComparison(result);
  if (result.kind !== 'better') {
    throw refusal(
      'The benchmark must improve by at least 5% and by more than its noise.',
      `Measured: ${measured}.`,
      'Speed up the code that it exercises; its own files are taken from base.',
    );
  }
  evidence.summary.push(`benchmark: ${measured}`);
  return `The benchmark improved: ${measured}.`;
}

function benchmarkBroken(cause: string): Refused {
  return refusal('The benchmark runs without the change, but not with it.', indented(cause, 4000));
}
