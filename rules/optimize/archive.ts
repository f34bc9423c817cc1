import type { Champion, Exploration, Submission } from '../../schemas/optimize/events.js';
import type { Problem } from '../../schemas/optimize/problem.js';
import type { Archived, OptimizeState } from '../../schemas/optimize/state.js';
import { clip } from '../text.js';
import { activeCoders, advancing, isFree, isOverdue } from './coders.js';
import { isAtLeastAsGood } from './scores.js';

/** The most iterations without a gain before coders turn to the archive. */
const PATIENCE = 3;
const COMBINE_EVERY = 3;

/** A scripted coder writes the same whatever it starts from, so a fleet of those needs no archive. */
export function archiveSize({ run: { config } }: OptimizeState): number {
  return config.coders.every(({ id }) => isFree(config, id)) ? 0 : (config.archive_size ?? 4);
}

/** Takes in a correct candidate. One that was made from an archived one replaces it, or is left out. */
export function addToArchive(state: OptimizeState, entry: Submission, score: number): void {
  if (archiveSize(state) === 0) return;
  const { archive = [], iteration } = state;
  const { problem } = state.run.config;
  const parent = archive.find(({ commit }) => commit === entry.parent);
  if (parent && isAtLeastAsGood(parent.score, score, problem)) return;

  const advanced =
    parent !== undefined &&
    100 * Math.abs(score - parent.score) >= problem.promote_margin_pct * Math.abs(parent.score);
  const { id, commit } = entry;
  const summary = clip(entry.summary, 400);
  const added = { id, commit, score, summary, iteration, tries: 0, advanced };
  state.archive = [...archive.filter((each) => each !== parent), added];
}

/** What the coders of the next iteration take from the archive. It counts the tries that it hands out. */
export function assignExplorations(state: OptimizeState): Map<string, Exploration> {
  const { config } = state.run;
  const patience = Math.min(PATIENCE, Math.ceil((config.plateau_iterations - 1) / 2) || 1);
  const stalled = state.iteration - state.lastMove - patience;
  const assigned = new Map<string, Exploration>();
  if (stalled < 0) return assigned;

  // Once the run's time is up, no new line is begun, so that it does end.
  const rising = advancing(state);
  const pool = isOverdue(state) ? rising : (state.archive ?? []);
  const coders = activeCoders(state).filter(({ id }) => !isFree(config, id));
  const isWaiting = (each: Archived): boolean => rising.includes(each) && each.tries === 0;
  const sign = config.problem.score.direction === 'minimize' ? 1 : -1;
  const byPromise = (a: Archived, b: Archived): number =>
    Number(isWaiting(b)) - Number(isWaiting(a)) || a.tries - b.tries || sign * (a.score - b.score);

  for (const [index, coder] of coders.entries()) {
    const slot = stalled * coders.length + index + 1;
    const combines = slot % COMBINE_EVERY === 0 && !pool.some(isWaiting);
    const chosen = combines
      ? pool[(slot / COMBINE_EVERY) % pool.length]
      : pool.toSorted(byPromise)[0];
    if (!chosen) break;
    if (!combines) chosen.tries++;
    const { id, commit, score, summary } = chosen;
    assigned.set(coder.id, { kind: combines ? 'combine' : 'develop', id, commit, score, summary });
  }
  return assigned;
}

/** Counts each pair of neighbouring tokens. Layout and lines of comment make no difference. */
function tokenPairs(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  let previous = '';
  for (const [token] of text.replace(/^[ \t]*(#|\/\/) .*/gm, '').matchAll(/\w+|\S/g)) {
    const pair = `${previous} ${token}`;
    counts.set(pair, (counts.get(pair) ?? 0) + 1);
    previous = token;
  }
  return counts;
}

function distance(a: Map<string, number>, b: Map<string, number>): number {
  let sum = 0;
  for (const [pair, count] of a) sum += Math.abs(count - (b.get(pair) ?? 0));
  for (const [pair, count] of b) if (!a.has(pair)) sum += count;
  return sum;
}

type Source = Pick<Champion, 'id' | 'score'> & { text: string };

/**
 * The ids to keep. Of the two most alike, the worse one goes, until `size` are left and no two are
 * the same. That needs no threshold, which would depend on the program. The champion crowds out too.
 */
export function mostDifferent(
  champion: Source,
  archive: Source[],
  size: number,
  problem: Problem,
): string[] {
  const kept = new Set(archive.map(({ id }) => id));
  const all = [champion, ...archive].map((each) => ({ ...each, pairs: tokenPairs(each.text) }));
  const contests = all.flatMap((a, at) =>
    all.slice(at + 1).map((b) => {
      const apart = distance(a.pairs, b.pairs);
      const bLoses = (at === 0 && apart === 0) || isAtLeastAsGood(a.score, b.score, problem);
      return { apart, winner: (bLoses ? a : b).id, loser: (bLoses ? b : a).id };
    }),
  );

  for (const { apart, winner, loser } of contests.sort((a, b) => a.apart - b.apart)) {
    if (apart > 0 && kept.size <= size) break;
    if (winner === champion.id || kept.has(winner)) kept.delete(loser);
  }
  return [...kept];
}
