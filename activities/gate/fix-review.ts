// What is asked of a fix once it has a witness: that the witness checks it, and that all of it is needed.
import { flag, idsOf } from '../../rules/gate/flags.js';
import { passes, testFinder } from '../../rules/gate/outcomes.js';
import type { WitnessResult } from '../../rules/gate/witnesses.js';
import { count, listSome } from '../../rules/text.js';
import { coverageGaps } from './coverage-gaps.js';
import { type Piece, piecesOf } from './pieces/pieces.js';
import { revertPieces } from './pieces/revert.js';
import type { ProofInput } from './proofs/prover.js';
import { witnessFlags } from './reading/flags.js';
import { changeToRead } from './reading/load.js';
import type { ReadWitness } from './reading/witness-code.js';

/** An old test that failed only because its file did not load was not written for this change. */
async function readWitnesses(input: ProofInput, witnesses: WitnessResult[]): Promise<void> {
  const change = await changeToRead(input);
  const before = testFinder(input.base.run);
  const read: ReadWitness[] = [];
  for (const { test, red, onAssertion = false } of witnesses) {
    if (red.status === 'unloadable' && passes(before(test))) continue;
    read.push({
      id: test.id,
      file:
        change.tests.find(({ path }) => path === test.file) ?? (await change.tree.read(test.file)),
      failedOnAssertion: onAssertion,
    });
  }
  input.flags.push(...witnessFlags(change, read));
}

/** Coverage cannot see data at work, so it has no say over data that a witness fails without. */
async function clearUntested(input: ProofInput, proven: Piece[]): Promise<void> {
  const { flags, change } = input;
  const index = flags.findIndex(({ id }) => id === 'untested-lines');
  if (index < 0 || !proven.some(({ kind }) => kind === 'data')) return;

  const files = change.files.flatMap((file) => {
    const data = proven.filter(({ path, kind }) => path === file.path && kind === 'data');
    if (!file.analysis) return data.length > 0 ? [] : [file];
    const cleared = data.flatMap(({ lines }) => lines);
    const changedLines = file.analysis.changedLines.filter((line) => !cleared.includes(line));
    return [{ ...file, analysis: { ...file.analysis, changedLines } }];
  });
  const gaps = await coverageGaps(input, files);
  if (gaps) flags.splice(index, 1, ...flag('untested-lines', [...gaps.source, ...gaps.assertions]));
}

/** `isDirect` says that some witness runs a changed line in its own body, or that nothing can tell. */
export async function reviewFix(
  input: ProofInput,
  witnesses: WitnessResult[],
  isDirect: boolean,
): Promise<void> {
  const { change, green, flags, evidence } = input;
  const pieces = await piecesOf(change.files, await changeToRead(input));
  const { proven, unneeded, untried } = await revertPieces(
    input,
    pieces,
    witnesses.map(({ test }) => test),
    isDirect,
  );
  await clearUntested(input, proven);

  // A witness can also fail for lack of a name, in code that never runs or that nothing uses.
  const isAtWork = ({ kind, path, lines, isUnused }: Piece): boolean =>
    kind === 'data' ? !isUnused : lines.every((line) => green.run.coverage?.[path]?.[line]);
  if (!isDirect && !proven.some(isAtWork))
    flags.push(...flag('witness-misses-change', idsOf(witnesses)));

  const labels = (some: Piece[]): string[] => some.map(({ label }) => label);
  flags.push(...flag('unneeded-change', labels(unneeded)));
  if (pieces.length > 1 && proven.length > 0)
    evidence.summary.push(
      `pieces: a witness fails without each of ${count(proven.length, 'piece')}: ${listSome(labels(proven))}`,
    );
  if (untried.length > 0)
    evidence.missing.push(
      `whether any test needs these, which were not undone alone: ${listSome(labels(untried))}`,
    );

  await readWitnesses(input, witnesses);
}
