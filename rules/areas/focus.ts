import type { Area } from '../../schemas/improve/areas.js';
import { isCode, namedBy, namesIn } from './paths.js';

export interface Focus {
  /** The areas that the focus names a file of. */
  named: Set<Area>;
  /** Those alone, unless there are none or an entry names no place. */
  within: Set<Area>;
  /** The entries that are more than a path. Like the brief, they change what an audit looks for. */
  topics: string[];
  /** The entries that are written as a path, and name nothing in any area. */
  unmatched: string[];
}

function isPath(entry: string): boolean {
  return !/\s/.test(entry.trim()) && (entry.includes('/') || isCode(entry.trim()));
}

export function focusOn(areas: Area[], entries: string[]): Focus {
  // A bare `tests` is a topic, which concerns untested source above all.
  const matching = (entry: string, names: string[]): Area[] => {
    const isNamed = namedBy(names);
    return areas.filter(
      ({ pieces, tests }) =>
        pieces.some(({ path }) => isNamed(path)) || (isPath(entry) && tests.some(isNamed)),
    );
  };
  const matches = entries.map((entry) => matching(entry, namesIn(entry)));
  const named = new Set(matches.flat());
  const placeless = entries.filter((_, index) => matches[index]?.length === 0);
  return {
    named,
    within: named.size > 0 && placeless.every(isPath) ? named : new Set(areas),
    topics: entries.filter((entry) => matching(entry, [entry.trim()]).length === 0),
    unmatched: placeless.filter(isPath),
  };
}
