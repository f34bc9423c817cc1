import type { Dependency } from '../../../../../rules/gate/dependencies.js';
import { sha256 } from '../../../../../system/sha256.js';

export type Json = Record<string, unknown>;
export type Place = Pick<Dependency, 'file' | 'group' | 'kind'>;

const NAME = /^(@[\w~-][\w.~-]*\/)?[\w~-][\w.~-]*$/;
const ADDRESS = /^(?!workspace:[^./@]*$|catalog:)(.*[:/]|\.|.*\.(tgz|tar|tar\.gz)$)/;

export function asObject(value: unknown): Json {
  return typeof value === 'object' && value !== null ? (value as Json) : {};
}

export function parseJson(text: string): Json {
  return asObject(JSON.parse(text.replace(/^\ufeff/, '')));
}

/** An address, a path or an alias is written after an `@`, which is what gets it flagged. */
export function packageEntry(place: Place, name: string, version: unknown): Dependency {
  const text = `${name} ${ADDRESS.test(String(version)) ? '@ ' : ''}${version}`;
  if (NAME.test(name) && typeof version === 'string') return { ...place, name, text };
  return { ...place, kind: 'invalid', name: '', text: `${text} is no package and version` };
}

/** Something that steers the install. It names no package, so any new value is flagged. */
export function settingEntry(file: string, group: string, value: unknown): Dependency {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return { file, group, name: '', text, kind: 'optional' };
}

/** Stands for a whole text, which may be long or hold a token. */
export function revisionOf(text: string): string {
  return `revision ${sha256(text.replace(/^\ufeff|\r/g, '')).slice(0, 12)}`;
}
