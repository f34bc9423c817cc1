import { changedLines } from '../../rules/gate/change.js';
import { isNewPart, missedParts, textOf, unwatchedAmong } from '../../rules/gate/coverage.js';
import { untested } from '../../rules/gate/flags.js';
import { firstLine, placesIn } from '../../rules/gate/format.js';
import { coverageThatCounts, type Part } from '../../rules/gate/outcomes.js';
import { fileAt } from '../git/index.js';
import type { ProofInput } from './proofs/prover.js';

/** What the green run did not show of a change, each as a place with the reason. */
interface CoverageGaps {
  /** Changed statements, and new branches in them, that no passing test executes. */
  source: string[];
  /** New assertions that never run. */
  assertions: string[];
  /** Changed statements that could not be watched, so that nothing is known of them. */
  unwatched: string[];
}

async function newMissedParts({ suite, change, green }: ProofInput) {
  const missed = missedParts(green.run);
  if (missed.length === 0) return [];

  const paths = change.files.filter(({ analysis }) => analysis).map(({ path }) => path);
  const textsAt = async (commit: string): Promise<string[]> => {
    const texts: string[] = [];
    for (const path of paths) texts.push((await fileAt(suite.project, commit, path)) ?? '');
    return texts;
  };
  const [before, after] = [await textsAt(change.base), await textsAt(change.head)];
  return missed.flatMap((part) => {
    const source = after[paths.indexOf(part.path)] ?? '';
    const isNew = isNewPart(part, source, before.join('\n'), after.join('\n'));
    return isNew ? [{ ...part, code: textOf(part, source) }] : [];
  });
}

/** Null if the run gave no coverage at all. */
export async function coverageGaps(
  input: ProofInput,
  files = input.change.files,
): Promise<CoverageGaps | null> {
  const { green } = input;
  const coverage = coverageThatCounts(green.run);
  if (!coverage) return null;

  const byReason: Record<string, Record<string, number[]>> = {};
  for (const { path, line, why } of unwatchedAmong(changedLines(files), green.run)) {
    byReason[why] ??= {};
    byReason[why][path] = [...(byReason[why][path] ?? []), line];
    coverage[path] = { ...coverage[path], [line]: [] };
  }

  const parts = await newMissedParts(input);
  const placesOf = (wanted: Part['kind']): string[] =>
    parts
      .filter(({ kind }) => kind === wanted)
      .map(
        ({ path, span, code }) => `${path}:${span[0]} (the ${wanted} \`${firstLine(code, 60)}\`)`,
      );
  return {
    source: [...untested(files, coverage), ...placesOf('branch')],
    assertions: placesOf('assertion'),
    unwatched: Object.entries(byReason).flatMap(([why, lines]) =>
      placesIn(lines).map((place) => `${place} (${why})`),
    ),
  };
}
