import MiniSearch from 'minisearch';
import type { MemoryEntry } from '../../schemas/memory/entry.js';
import type { MemoryQuery } from '../../schemas/memory/recalled.js';
import { slug, stem, wordsIn } from './words.js';

export interface Ranked {
  entry: MemoryEntry;
  score: number;
  reasons: string[];
}

/** One reason for showing an entry, with a strength from 0 to 1. */
interface Match {
  strength: number;
  reason: string;
  /** Whether it alone makes the entry relevant, whatever the score. */
  suffices: boolean;
}

const WEIGHTS = { domain: 1, files: 2, text: 3 };
const FIELDS = { title: 3, summary: 2, topics: 2, problem: 1, rest: 0.5 };
/** A text match below this fraction of the best one is dropped. */
const WEAKEST_TEXT_RATIO = 0.25;
/** The share that earns half of the weight: about that of one word, asked alone, in a title. */
const HALF_STRENGTH_SHARE = 8;
/** Below this, an entry shares only a stray word or a folder with the query. */
const LEAST_SCORE = 1.15;
const MOST_TERMS = 300;

/** BM25 finds no word rare in a small corpus. This makes up for it, so that one floor fits all sizes. */
function rarityScale(size: number): number {
  return Math.min(1, Math.log(1 + (size - 0.5) / 1.5) / Math.log(1 + (size + 1) / 2));
}

function byText(entries: MemoryEntry[], text: string): Map<number, Match> {
  const typed = new Map<string, { word: string; times: number }>();
  for (const word of wordsIn(text)) {
    const term = stem(word);
    if (term === null || (typed.size >= MOST_TERMS && !typed.has(term))) continue;
    const seen = typed.get(term) ?? { word: word.toLowerCase(), times: 0 };
    typed.set(term, { ...seen, times: seen.times + 1 });
  }
  if (typed.size === 0) return new Map();

  const index = new MiniSearch({
    fields: Object.keys(FIELDS),
    tokenize: wordsIn,
    processTerm: stem,
  });
  index.addAll(
    entries.map(({ header, sections: { Problem, ...rest } }, id) => ({
      id,
      title: header.title,
      summary: header.summary,
      topics: [header.subDomain, header.issueNumber].join(' '),
      problem: Problem,
      rest: [...Object.values(rest), ...header.services, ...header.techStack].join('\n'),
    })),
  );

  // Term by term, since a search for all at once favours the entry that is merely the longest.
  const hits = new Map<number, { word: string; score: number; inTitle: boolean }[]>();
  const weights = [...typed.values()].map(({ word, times }) => {
    const found = index.search(word, { boost: FIELDS, tokenize: (all) => [all] });
    for (const { id, score, match } of found) {
      const inTitle = Object.values(match).flat().includes('title');
      hits.set(id, [...(hits.get(id) ?? []), { word, score: score * times, inTitle }]);
    }
    return times * Math.log(1 + (entries.length + 1) / (found.length + 1));
  });

  // Measured against the whole query, so that the best of many poor matches stays poor.
  const queryNorm = Math.hypot(...weights) * rarityScale(entries.length);
  const matches = [...hits].map(([id, words]): [number, Match] => {
    const share = words.reduce((sum, { score }) => sum + score, 0) / queryNorm;
    const strongest = words.toSorted((a, b) => b.score - a.score).slice(0, 5);
    const reason = `text: ${strongest.map(({ word }) => word).join(', ')}`;
    // A function's name, asked alone, may be deep in an entry's body.
    const suffices =
      words.length === typed.size ||
      2 * words.filter(({ inTitle }) => inTitle).length >= typed.size;
    return [id, { strength: share / (share + HALF_STRENGTH_SHARE), reason, suffices }];
  });
  const best = Math.max(0, ...matches.map(([, { strength }]) => strength));
  return new Map(matches.filter(([, { strength }]) => strength >= best * WEAKEST_TEXT_RATIO));
}

/** A path may be given from any folder down, and may name a folder. */
function pathSimilarity(asked: string, file: string): number {
  const [part, whole] = [`/${asked.replace(/^\.?\/|\/$/g, '')}`, `/${file}`];
  if (whole.endsWith(part) || (file.includes('/') && part.endsWith(whole))) return 1;
  if (whole.includes(`${part}/`)) return 0.5;
  const folder = part.slice(0, part.lastIndexOf('/'));
  return folder !== '' && folder === whole.slice(0, whole.lastIndexOf('/')) ? 0.15 : 0;
}

function byFiles({ files }: MemoryEntry, asked: string[]): Match | undefined {
  const nearest = (file: string) => Math.max(0, ...asked.map((path) => pathSimilarity(path, file)));
  const near = files.map((file) => ({ file, strength: nearest(file) }));
  const strength = Math.max(0, ...near.map((each) => each.strength));
  if (strength === 0) return undefined;

  const best = near.filter((each) => each.strength === strength).map(({ file }) => file);
  const reason = `${strength === 1 ? 'files' : 'nearby files'}: ${best.slice(0, 3).join(', ')}`;
  // Each further file in common counts for less.
  return { strength: strength * (1 - 0.25 ** best.length), reason, suffices: strength >= 0.5 };
}

/** Bugs may recur elsewhere, and patterns may be followed; then the newest first. */
function byUsefulness(a: MemoryEntry, b: MemoryEntry): number {
  const use = ({ header, sections }: MemoryEntry) =>
    2 * Number(header.category === 'bug') + Number(sections['Code Patterns'] !== '');
  const newer = b.header.lastUpdated.localeCompare(a.header.lastUpdated);
  return use(b) - use(a) || newer || a.path.localeCompare(b.path);
}

/** With no query: the best entry of each domain, then the second best, and so on. */
export function mostUseful(entries: MemoryEntry[]): Ranked[] {
  const taken = new Map<string, number>();
  const rounds = entries.toSorted(byUsefulness).map((entry) => {
    const round = taken.get(entry.header.domain) ?? 0;
    taken.set(entry.header.domain, round + 1);
    return { entry, round };
  });
  return rounds
    .sort((a, b) => a.round - b.round)
    .map(({ entry }) => {
      const { category, domain, lastUpdated } = entry.header;
      return { entry, score: 0, reasons: [`${category} in ${domain}, of ${lastUpdated}`] };
    });
}

/** The entries relevant to the query, the best first. */
export function rank(entries: MemoryEntry[], { domain, files = [], text }: MemoryQuery): Ranked[] {
  if (!domain && files.length === 0 && text.trim() === '') return mostUseful(entries);
  const texts = byText(entries, text);

  const ranked = entries.flatMap((entry, id) => {
    const inDomain = domain && slug(domain) === slug(entry.header.domain);
    const matches: [number, Match | undefined][] = [
      [
        WEIGHTS.domain,
        inDomain ? { strength: 1, reason: `domain: ${domain}`, suffices: true } : undefined,
      ],
      [WEIGHTS.files, byFiles(entry, files)],
      [WEIGHTS.text, texts.get(id)],
    ];
    const score = matches.reduce(
      (sum, [weight, match]) => sum + weight * (match?.strength ?? 0),
      0,
    );
    if (score < LEAST_SCORE && !matches.some(([, match]) => match?.suffices)) return [];
    return { entry, score, reasons: matches.flatMap(([, match]) => match?.reason ?? []) };
  });
  return ranked.sort((a, b) => b.score - a.score || byUsefulness(a.entry, b.entry));
}
