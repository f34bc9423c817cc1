/** Scores of two sides that were taken close together, in a random order. */
export interface Block {
  low: number[];
  high: number[];
}

/** The chance of each whole number, by that number. */
type Chances = number[];

/** Twice the number of smaller scores, plus the number of equal ones: tied scores share a rank. */
function ranksOf(scores: number[]): number[] {
  return scores.map((score) =>
    scores.reduce((rank, other) => rank + 1 + Math.sign(score - other), -1),
  );
}

const tables = new Map<string, Chances>();

/** The sum of `drawn` ranks that are drawn at random. */
function chancesOfSums(ranks: number[], drawn: number): Chances {
  const key = `${drawn} of ${ranks.toSorted()}`;
  const known = tables.get(key);
  if (known) return known;

  const most = ranks.reduce((sum, rank) => sum + rank, 0);
  const ways = Array.from({ length: drawn + 1 }, () => new Float64Array(most + 1));
  ways[0]?.fill(1, 0, 1);
  for (const rank of ranks) {
    for (let size = drawn; size > 0; size--) {
      const [without = [], withIt = []] = [ways[size - 1], ways[size]];
      for (let sum = rank; sum <= most; sum++)
        withIt[sum] = (withIt[sum] ?? 0) + (without[sum - rank] ?? 0);
    }
  }
  const counts = Array.from(ways[drawn] ?? []);
  const all = counts.reduce((sum, count) => sum + count, 0);
  const table = counts.slice(0, counts.findLastIndex(Boolean) + 1).map((count) => count / all);
  tables.set(key, table);
  return table;
}

/**
 * The chance that the random order alone gives `low` so clear a lead: an exact Mann-Whitney test,
 * stratified by block. It assumes nothing about the noise, which may have ties, trends or a rhythm.
 */
export function chanceOfLead(blocks: Block[]): number {
  let observed = 0;
  let chances: Chances = [1];

  for (const { low, high } of blocks) {
    const ranks = ranksOf([...low, ...high]);
    // Van Elteren's weight, as a whole number: a rank in a large block is a smaller step.
    const weight = Math.round(18 / (ranks.length + 1));
    observed += weight * ranks.slice(0, low.length).reduce((sum, rank) => sum + rank, 0);

    const own = chancesOfSums(ranks, low.length);
    const next = new Array<number>(chances.length + weight * (own.length - 1)).fill(0);
    for (let sum = 0; sum < own.length; sum++) {
      const chance = own[sum];
      if (!chance) continue;
      for (let before = 0, at = weight * sum; before < chances.length; before++, at++)
        next[at] = (next[at] ?? 0) + chance * (chances[before] ?? 0);
    }
    chances = next;
  }
  return chances.slice(0, observed + 1).reduce((sum, chance) => sum + chance, 0);
}
