// Undoes each piece of a fix alone, to see whether any test misses it.
import { whyUnwatched } from '../../../rules/gate/coverage.js';
import {
  coverageThatCounts,
  fails,
  passes,
  type TestLookup,
  type TestOutcome,
  testFinder,
} from '../../../rules/gate/outcomes.js';
import { withTexts } from '../../git/commits.js';
import { overlay } from '../../git/index.js';
import type { ProofInput } from '../proofs/prover.js';
import { selecting } from '../suite.js';
import type { Piece } from './pieces.js';

const MOST_PIECES = 8;
/** The tests of all the pieces may take as long as the whole suite, or this long. */
const LEAST_SECONDS = 10;
/** Tests that take less than this cost less than starting the runner a second time. */
const CHEAP_SECONDS = 1;

export interface Reverted {
  /** A witness fails without each of these. */
  proven: Piece[];
  /** No test that could depend on one of these fails without it. */
  unneeded: Piece[];
  untried: Piece[];
}

function secondsOf(tests: TestOutcome[]): number {
  return tests.reduce((sum, { seconds }) => sum + (seconds ?? 0), 0);
}

export async function revertPieces(
  input: ProofInput,
  pieces: Piece[],
  witnesses: TestOutcome[],
  isDirect: boolean,
): Promise<Reverted> {
  const { suite, base, green } = input;
  const coverage = coverageThatCounts(green.run);
  const flaky = new Set(input.flaky.map(({ test }) => test.id));
  const witnessIds = new Set(witnesses.map(({ id }) => id));
  const others = green.run.tests.filter(
    (test) => passes(test) && !flaky.has(test.id) && !witnessIds.has(test.id),
  );
  const runBy = ({ path, lines }: Piece): string[] =>
    lines.flatMap((line) => coverage?.[path]?.[line] ?? []);
  const isWitnessed = (piece: Piece): boolean => runBy(piece).some((id) => witnessIds.has(id));

  const isWatched = ({ path, lines }: Piece): boolean =>
    coverage !== undefined && !lines.some((line) => whyUnwatched(green.run, path, line));

  /** With no sign of who uses a piece: a test that runs no other piece would see only base's code. */
  function dependants(piece: Piece): TestOutcome[] {
    if (!isWatched(piece)) return others;
    const own = runBy(piece);
    const ids = new Set(own.length > 0 ? own : pieces.flatMap(runBy));
    return others.filter(({ id }) => ids.has(id));
  }

  // Red has shown what happens without the only piece.
  const whole = pieces.filter(({ kind }) => kind !== 'detail');
  const proven = whole.length === 1 ? whole : [];
  // Code that no test runs is flagged as untested already.
  const isUntested = (piece: Piece): boolean =>
    piece.kind !== 'data' &&
    isWatched(piece) &&
    runBy(piece).length === 0 &&
    piece.lines.some((line) => !coverage?.[piece.path]?.[line]);
  // An excused piece gets a run only where nothing else would tie the witnesses to the change.
  const pending = pieces
    .filter(
      (piece) => !proven.includes(piece) && !isUntested(piece) && (!piece.isExcused || !isDirect),
    )
    .sort(
      (a, b) =>
        Number(a.isExcused) - Number(b.isExcused) ||
        Number(isWitnessed(a)) - Number(isWitnessed(b)),
    );

  const result: Reverted = { proven: [...proven], unneeded: [], untried: [] };
  let secondsLeft = Math.max(LEAST_SECONDS, secondsOf(green.run.tests));

  async function outcomeWithout(piece: Piece): Promise<keyof Reverted | 'needed'> {
    const { path, undone } = piece;
    const commit = await (undone
      ? withTexts(suite.project, green.commit, { [path]: undone() })
      : overlay(suite.project, green.commit, base.commit, [path]));
    const covering = piece.isExcused ? [] : dependants(piece);
    const rounds =
      secondsOf(covering) < CHEAP_SECONDS ? [[...witnesses, ...covering]] : [witnesses, covering];

    for (const tests of rounds) {
      if (secondsOf(tests) > secondsLeft) return 'untried';
      secondsLeft -= secondsOf(tests);
      const find = testFinder(
        await suite.outcomes(commit, selecting(tests), { expectFailure: true }),
      );
      const failed = tests.filter((test) => fails(find(test)));
      const isBadlyUndone = ({ status, message }: TestLookup): boolean =>
        status === 'unloadable' && piece.undoingError?.test(message) === true;
      if (failed.map(find).some(isBadlyUndone)) return 'untried';
      if (failed.length > 0)
        return failed.some(({ id }) => witnessIds.has(id)) ? 'proven' : 'needed';
      if (!tests.some((test) => passes(find(test)))) return 'untried';
    }
    return 'unneeded';
  }

  for (const [index, piece] of pending.entries()) {
    // A piece that is flagged as a whole needs no flag for its details.
    if (
      piece.kind === 'detail' &&
      result.unneeded.some(({ lines, kind }) => kind !== 'detail' && lines === piece.lines)
    )
      continue;
    const isBuilt = !green.run.unwatched?.some(
      ({ path, lines, why }) =>
        path === piece.path &&
        why === 'not-built' &&
        (!lines || piece.lines.some((line) => lines[0] <= line && line <= lines[1])),
    );
    const outcome =
      index < MOST_PIECES && piece.kind !== 'unparsed' && isBuilt
        ? await outcomeWithout(piece)
        : 'untried';
    if (outcome === 'proven' || (outcome !== 'needed' && !piece.isExcused))
      result[outcome].push(piece);
  }
  return result;
}
