import { randomInt } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import {
  describePlace,
  type ErrorPlace,
  errorIn,
  type ReportedError,
} from '../../rules/optimize/errors.js';
import { howItEnded } from '../../rules/optimize/feedback.js';
import type { Remarks } from '../../schemas/optimize/evaluation.js';
import { asText, build } from './build.js';
import type { Copy } from './copy.js';
import { CandidateFailure, type EvaluationStage, type Failed, failedBy } from './failure.js';
import type { LaunchResult } from './launch.js';

/** How many places a coder can tell apart: 8 bits, or 6 if the error may depend on the seed. */
const PARTS = { anySeed: 256, oneSeed: 64 };

interface CrashedRun {
  /** What failed, as the start of a sentence. */
  subject: string;
  ran: LaunchResult;
  /** Where it may have written a traceback. */
  printed: string;
  log: string;
  remarks?: Remarks;
  /** Null if the command takes none. */
  seed: number | null;
  repeat(copy: Copy, seed: number | null): Promise<unknown>;
}

/** A process that ran the candidate's code has failed, perhaps by an error in that code. */
export class Crash extends CandidateFailure {
  constructor(
    stage: EvaluationStage,
    readonly run: CrashedRun,
  ) {
    super(stage, `${run.subject} failed.`, run.log, run.remarks);
  }
}

function errorOf({ candidateRoot, files }: Copy, { ran, printed }: CrashedRun): ReportedError {
  if (ran.ending === 'timeout') return {};
  const relative = printed.replaceAll('file://', '').replaceAll(`${candidateRoot}/`, '');
  return errorIn(relative, asText(files));
}

/** No larger than the listed seeds, as an evaluator may take a seed for a size. */
function unlistedSeed(seeds: number[]): number {
  const end = Math.min(Math.max(16, ...seeds) + seeds.length + 1, 2 ** 31);
  for (;;) {
    const seed = randomInt(1, end);
    if (!seeds.includes(seed)) return seed;
  }
}

/** The error of a repeat in a fresh copy, in which the file's lines have moved down. */
async function repeatMoved(
  original: Copy,
  run: CrashedRun,
  { path }: ErrorPlace,
  seed: number | null,
): Promise<ReportedError> {
  const moved = randomInt(100, 1000);
  const files = original.files.map((file) => {
    if (file.path !== path) return file;
    const text = file.bytes.toString('latin1');
    const lower = text.replace(/^(\xef\xbb\xbf)?(#!.*\r?\n)?/, `$&${'\n'.repeat(moved)}`);
    return { ...file, bytes: Buffer.from(lower, 'latin1') };
  });
  const copy = { ...original, files, stamps: new Map() };

  try {
    await build(copy);
    await run.repeat(copy, seed);
  } catch (error) {
    if (!(error instanceof CandidateFailure)) throw error;
    const { type, place } = error instanceof Crash ? errorOf(copy, error.run) : {};
    return { type, place: place && { ...place, line: place.line - moved } };
  }
  return {};
}

/**
 * A candidate can fail at a line that spells out its input. So a place is withheld if another seed
 * leads to another one, or if it does not move with the code, as a forged number would not.
 */
async function describeCrash(copy: Copy, run: CrashedRun): Promise<string> {
  const { problem } = copy.context;
  const sentence = (type?: string, where?: string | null): string =>
    `${[run.subject, howItEnded(run.ran, problem, type), where].filter(Boolean).join(' ')}.`;

  const { type, place } = errorOf(copy, run);
  if (!place) return sentence(type);
  const describe = (parts: number) => describePlace(place, asText(copy.files), parts);
  if (copy.isBaseline) return sentence(type, describe(Number.MAX_SAFE_INTEGER));

  const other =
    run.seed === null
      ? {}
      : await repeatMoved(copy, run, place, unlistedSeed(problem.correctness.seeds));
  const again = other.place ? other : await repeatMoved(copy, run, place, run.seed);
  // An error that does not come again may be a rare one, so only a different one counts against it.
  if (again.place && again.type !== type) return sentence();
  if (again.place && !isDeepStrictEqual(again.place, place)) return sentence(type);
  return sentence(type, describe(other.place ? PARTS.anySeed : PARTS.oneSeed));
}

/** As `failedBy`, with what a coder may know of an error. The copy cannot be used afterwards. */
export async function diagnosed(copy: Copy, error: unknown): Promise<Failed> {
  const failed = await failedBy(copy.context, error);
  if (!(error instanceof Crash)) return failed;
  return { ...failed, feedback: await describeCrash(copy, error.run) };
}
