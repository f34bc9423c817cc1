/** One entry of a manifest or a lock file. */
export interface Dependency {
  file: string;
  /** The list that holds it, such as an extra; empty for a file that is one list. */
  group: string;
  /** The package, as its registry normalizes the name; empty if the entry names none. `file` for a lock file as a whole. */
  name: string;
  /** As the installer takes it. For the last two kinds, what is wrong. */
  text: string;
  /** A `pin` fixes a version, and does not itself ask for the package. */
  kind: 'required' | 'optional' | 'pin' | 'unsupported' | 'invalid';
}

/** What two commits declare. */
export interface Declarations {
  before: Dependency[];
  after: Dependency[];
}

export type Installation =
  | {
      kind: 'installed';
      /** The packages that differ from the user's, each with its version. */
      added: string[];
      /** The user's packages that the tests can no longer import. */
      hidden: string[];
      /** What the suite's result says nothing of. */
      unchecked: { name: string; why: string }[];
    }
  /** No machine could install it. */
  | { kind: 'unsatisfiable'; cause: string }
  /** This machine cannot, which says nothing of the change. */
  | { kind: 'unavailable'; cause: string };

export function groupOf({ file, group }: Dependency): string {
  return group ? `${file} (${group})` : file;
}

function lacking(entries: Dependency[], others: Dependency[]): Dependency[] {
  const keyOf = (entry: Dependency): string => `${groupOf(entry)}\n${entry.text}`;
  const known = new Set(others.map(keyOf));
  return entries.filter((entry) => !known.has(keyOf(entry)));
}

export function addedIn({ before, after }: Declarations): Dependency[] {
  return lacking(after, before);
}

export function differences({ before, after }: Declarations): Dependency[] {
  return [...lacking(after, before), ...lacking(before, after)];
}

/** The packages that are no longer asked for, in any list. */
export function droppedIn({ before, after }: Declarations): string[] {
  const asked = (entries: Dependency[]): string[] =>
    entries.filter(({ kind, name }) => name && kind !== 'pin').map(({ name }) => name);
  const kept = new Set(asked(after));
  return [...new Set(asked(before))].filter((name) => !kept.has(name));
}

/**
 * What passing tests cannot vouch for: a package that is new to a list, or comes from another
 * place than the registry. Another version of a known package needs no such look.
 */
export function needingReview(declared: Declarations): Dependency[] {
  const known = new Set(declared.before.map((entry) => `${groupOf(entry)}\n${entry.name}`));
  return addedIn(declared).filter(
    (entry) =>
      !entry.name ||
      /[@/]/.test(entry.text.replace(entry.name, '')) ||
      !known.has(`${groupOf(entry)}\n${entry.name}`),
  );
}
