import type { Area } from '../../schemas/improve/areas.js';
import { isNameOf, namesIn } from './paths.js';

export interface Focus {
  /** The areas that the focus names a file of. */
  named: Set<Area>;
  /** Those alone if every entry of the focus names a file or folder, and otherwise all. */
  within: Set<Area>;
  /** The entries that are more than a path. Like the brief, they change what an audit looks for. */
  topics: string[];
}

export function focusOn(areas: Area[], entries: string[]): Focus {
  const matching = (names: string[]): Area[] =>
    areas.filter(({ pieces }) =>
      pieces.some(({ path }) => names.some((name) => isNameOf(name, path))),
    );
  const matches = entries.map((entry) => matching(namesIn(entry)));
  const named = new Set(matches.flat());
  const narrows = entries.length > 0 && matches.every((some) => some.length > 0);
  return {
    named,
    within: narrows ? named : new Set(areas),
    topics: entries.filter((entry) => matching([entry.trim()]).length === 0),
  };
}
