import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { realPath } from '../../system/paths.js';

/** What a process may do at a path and below it. Whatever no rule covers is read-only. */
export interface Rule {
  path: string;
  /** A `private` folder starts empty, and what is written there is lost with the process. */
  access: 'read' | 'write' | 'private' | 'hidden';
}

export function allow(access: Rule['access'], paths: (string | undefined)[]): Rule[] {
  return paths.flatMap((path) => (path ? [{ path: realPath(path), access }] : []));
}

/** A private folder in the place of a real one, whose entries show through, read-only. */
export function privateView(folder: string, shows: (name: string) => boolean): Rule[] {
  const path = realPath(folder);
  const entries = readdirSync(path).filter(shows);
  return [
    { path, access: 'private' },
    ...entries.map((name): Rule => ({ path: join(path, name), access: 'read' })),
  ];
}

/** Outer paths first, so that the innermost rule wins. Of two for one path, the later is kept. */
export function inOrder(rules: Rule[]): Rule[] {
  const byPath = new Map(rules.map((rule) => [rule.path, rule]));
  return [...byPath.values()].sort((one, other) => one.path.length - other.path.length);
}
