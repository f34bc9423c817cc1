import { type FileRevision, unmatched } from '../../../../rules/gate/analysis.js';
import { languageOf } from '../languages.js';
import { type ParsedFile, parse } from '../parse.js';

interface Sides {
  revision: FileRevision;
  old?: ParsedFile;
  now?: ParsedFile;
}

/** Keeps the files in which what the parser rejects has the same text on both sides of the change. */
export async function parseBothSides(
  code: FileRevision[],
): Promise<{ parsed: Sides[]; unparsed: string[] }> {
  const all: Sides[] = [];
  const places = new Map<string, string>();
  for (const revision of code.filter(({ path }) => languageOf(path))) {
    const { path, before, after } = revision;
    const old = before === null ? undefined : await parse(path, before);
    const now = after === null ? undefined : await parse(path, after);
    if (old === null || now === null) places.set(path, path);
    else all.push({ revision, old, now });
  }

  const errorsOn = (side: 'old' | 'now') =>
    all.flatMap(({ revision: { path }, [side]: file }) =>
      (file?.errors ?? []).map(({ line, text }) => ({ path, line, text })),
    );
  for (const [side, other] of [
    ['old', 'now'],
    ['now', 'old'],
  ] as const) {
    const errors = errorsOn(side);
    const alone = unmatched(
      errors.map(({ text }) => text),
      errorsOn(other).map(({ text }) => text),
    );
    for (const { path, line } of alone.flatMap((at) => errors[at] ?? []).reverse())
      places.set(path, `${path}:${line}${side === 'old' ? ' on base' : ''}`);
  }
  return {
    parsed: all.filter(({ revision }) => !places.has(revision.path)),
    unparsed: [...places.values()],
  };
}
