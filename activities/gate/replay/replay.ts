import { pathsOf } from '../../../rules/gate/change.js';
import { flag } from '../../../rules/gate/flags.js';
import { passes } from '../../../rules/gate/outcomes.js';
import { matcher } from '../../../rules/gate/paths.js';
import { refusal } from '../../../rules/gate/refusals.js';
import { trialsFor } from '../../../rules/gate/replay/calls.js';
import { compareTrials } from '../../../rules/gate/replay/differences.js';
import { type ReplayReport, reportOn } from '../../../rules/gate/replay/report.js';
import { mayRun } from '../../../rules/gate/suites/scope.js';
import { listSome } from '../../../rules/text.js';
import { fileAt } from '../../git/index.js';
import { redactorFor } from '../../sandbox/redact.js';
import { isBenchmarkFile } from '../benchmark-files.js';
import type { ProofInput } from '../proofs/prover.js';
import { sentenceOf } from '../reading/findings.js';
import { movedLimits } from '../reading/limits.js';
import { changeToRead } from '../reading/load.js';
import type { RecordRequest, Selection } from '../runners/runner.js';
import { type Suite, selecting } from '../suite.js';
import { withSides } from './sides.js';
import { type ChangedCode, changedCode, type SourceRevision } from './targets.js';

const SECONDS_OF_TESTS = 10;
const MOST_SHOWN = 3;

/** `auto` may try one change as `perf` and then as `refactor`. */
const reports = new WeakMap<ProofInput['change'], Promise<ReplayReport | null>>();

/** The quickest of the old tests that run a changed line. A constant's readers could be any of them. */
function testsToRecord(
  { base, green }: ProofInput,
  suite: Suite,
  code: ChangedCode,
): Selection | null {
  const covering = new Set(
    Object.values(green.run.coverage ?? {}).flatMap((lines) => Object.values(lines).flat()),
  );
  const rank = (id: string): number => (covering.has(id) ? 0 : 1);
  const tests = base.run.tests
    .filter((test) => mayRun(suite.spec, test.file, [suite.spec]))
    .filter((test) => passes(test) && (covering.has(test.id) || code.constants.length > 0))
    .sort((a, b) => rank(a.id) - rank(b.id) || (a.seconds ?? 0) - (b.seconds ?? 0));

  let seconds = 0;
  const chosen = tests.filter((test, at) => {
    seconds += test.seconds ?? 0;
    return at === 0 || seconds <= SECONDS_OF_TESTS;
  });
  return chosen.length > 0 ? selecting(chosen) : null;
}

/** Null if the change alters no function and no constant. */
async function replay(input: ProofInput, suite: Suite): Promise<ReplayReport | null> {
  const { change, base } = input;
  const { project } = suite;
  const isBenchmark = (path: string): boolean => isBenchmarkFile(project, path);
  const isSource = (path: string): boolean => suite.isCode(path) && !isBenchmark(path);
  const changed = pathsOf(change.files, 'source');
  const revisions: SourceRevision[] = [];
  for (const path of changed.filter(isSource)) {
    const before = await fileAt(project, base.commit, path);
    revisions.push({ path, before, after: await fileAt(project, change.head, path) });
  }
  const code = await changedCode(revisions);
  const functions = [...code.functions, ...code.oneSided];
  if (functions.length + code.constants.length === 0) return null;

  const [command, only] = [project.settings.bench_command, testsToRecord(input, suite, code)];
  const sources = [...change.sourceFiles(), ...changed].filter(isSource);
  const targets = { functions, constants: code.constants, sources };
  const requests: RecordRequest[] = [
    ...(command ? [{ ...targets, run: { command } }] : []),
    ...(only ? [{ ...targets, run: { only } }] : []),
  ];
  const fromBase = [...changed.filter(isBenchmark), ...pathsOf(change.files, 'settings')];
  const commits = { old: base.commit, new: await change.headWithOld(fromBase) };

  return withSides(suite, commits, requests, async (sides) => {
    const recording = await sides.record('old');
    const trials = trialsFor(recording.calls, code.integers);
    const results = await compareTrials(trials, sides, code.goneClasses);
    return redactorFor(project)(reportOn(code, recording, results));
  });
}

/** Makes the calls of the tests and the benchmark on the old and the new code, and refuses a difference. */
export async function replayCalls(input: ProofInput): Promise<void> {
  const { suite, change, evidence, flags } = input;
  const source = pathsOf(change.files, 'source');
  const isCode = matcher(suite.conventions.code);
  const able = suite.active.filter(({ tools }) => tools.replayer);
  const replaying =
    able.find((each) =>
      source.some((path) => each.isCode(path) && mayRun(each.spec, path, suite.specs)),
    ) ?? able[0];
  const others = source.filter((path) => isCode(path) && !replaying?.isCode(path));
  if (others.length > 0) {
    evidence.missing.push(
      `a replay of calls on the old and new code, which cih cannot do for ${listSome(others)}`,
    );
    const unreplayed = (await changeToRead(input)).source.filter(({ path }) =>
      others.includes(path),
    );
    flags.push(...flag('may-change-behaviour', movedLimits(unreplayed).map(sentenceOf)));
  }
  if (!replaying) return;
  if (!reports.has(change)) reports.set(change, replay(input, replaying));
  const report = await reports.get(change);
  if (!report) return;

  if (report.refused.length > 0) {
    throw refusal(
      'The old and the new code must behave alike, but a replayed call does not.',
      ...report.refused.slice(0, MOST_SHOWN).flat(),
      'Restore what it did. A change in behaviour takes the "fix" proof.',
    );
  }
  const inOneLine = (lines: string[]): string => lines.map((line) => line.trim()).join(' ');
  flags.push(...flag('call-differs', report.flagged.map(inOneLine)));
  evidence.missing.push(...report.missing);
  evidence.summary.push(...report.summary);
}
