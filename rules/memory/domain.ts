import { type MemoryEntry, UNKNOWN_DOMAIN } from '../../schemas/memory/entry.js';
import { rank } from './rank.js';
import { slug, stem, wordsIn } from './words.js';

/** An entry that scores less shares no more than a few words, or one file, with the work. */
const LEAST_SIMILAR_SCORE = 2;

export interface KnownEntries {
  corpus: MemoryEntry[];
  /** The repo's list, if it has one; else any domain is valid. */
  allowed: string[] | null;
}

export function domainsOf({ corpus, allowed }: KnownEntries): string[] {
  return allowed ?? [...new Set(corpus.map(({ header }) => header.domain))];
}

/** The domain that was named, in the memory's own spelling; null if it cannot be used. */
export function namedDomain(named: string, memory: KnownEntries): string | null {
  if (slug(named) === UNKNOWN_DOMAIN) return UNKNOWN_DOMAIN;
  const known = domainsOf(memory).find((domain) => slug(domain) === slug(named));
  return known ?? (memory.allowed ? null : slug(named) || null);
}

interface DomainHints {
  /** Titles and labels. */
  text: string;
  files: string[];
  /** Of a conventional commit's title. It may become a new domain. */
  scope?: string;
}

/** A domain whose name the work uses, else that of a similar entry, else its scope, else unknown. */
export function guessDomain(
  { text, files, scope = '' }: DomainHints,
  memory: KnownEntries,
): string {
  const stems = (words: string) => wordsIn(words).flatMap((word) => stem(word) ?? []);
  const namedIn = (words: string): string | undefined => {
    const used = stems(words);
    // Either half of `forms-and-reports` names it, but the `data` of `data-sync` does not.
    const nouns = (domain: string) => domain.split(/\band\b/).map((part) => stems(part).at(-1));
    const uses = (domain: string) => used.filter((word) => nouns(domain).includes(word)).length;
    return domainsOf(memory)
      .filter((domain) => uses(domain) > 0)
      .sort((a, b) => uses(b) - uses(a))[0];
  };

  const [nearest] = rank(memory.corpus, { files, text });
  const isSimilar = nearest && nearest.score >= LEAST_SIMILAR_SCORE;
  return (
    namedIn(text) ??
    (isSimilar ? namedDomain(nearest.entry.header.domain, memory) : null) ??
    namedIn(files.join('\n')) ??
    namedDomain(scope, memory) ??
    UNKNOWN_DOMAIN
  );
}
