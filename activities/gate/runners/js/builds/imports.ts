// What a package's tests load, found by reading them and the tracked files that they name.
import { join, posix } from 'node:path';
import { isUnder } from '../../../../../rules/gate/outcomes.js';
import { foldersAbove } from '../../../../../rules/gate/paths.js';
import { readOrEmpty } from '../../../../../system/files.js';
import type { Files } from './files.js';

const CODE = /\.[cm]?[jt]sx?$/;
const TEST = /([._-](test|spec)\.|(^|\/)(tests?|spec|__tests__)[./])/;
const COMMENT_LINE = /^[ \t]*(\/\/|\/?\*).*/gm;
const RELATIVE = /(\b(?:from|import|require)\s*\(?\s*)?["'`](\.\.?(?:\/[^"'`$\s]*)?)["'`$]/g;
const PACKAGE = /\b(?:from|import|require)\s*\(?\s*["']((?:@[\w.-]+\/)?\w[\w.-]*)["'/]/g;

export interface Imports {
  /** The paths that they name and git does not track. */
  untracked: string[];
  /** The packages that they import, each with a folder that does so. */
  packages: Map<string, string>;
  /** Whether they name the package's own folder, which stands for its entry point. */
  self: boolean;
  /** The test files and the files that they reach, with their text. */
  texts: Map<string, string>;
}

export function importsOfTests(root: string, folder: string, { tracked }: Files): Imports {
  // TypeScript imports `a.ts` as `a.js`.
  const stemOf = (path: string): string => path.replace(CODE, '').replace(/\/index$/, '');
  const code = [...tracked.keys()].filter((path) => CODE.test(path));
  const byStem = new Map(code.map((path) => [stemOf(path), path]));
  const folders = new Set(['', ...[...tracked.keys()].flatMap(foldersAbove)]);
  const tests = code.filter(
    (path) => isUnder(path, folder) && TEST.test(path.slice(folder.length)),
  );

  const found: Imports = { untracked: [], packages: new Map(), self: false, texts: new Map() };
  const reached = new Set(tests);
  for (const file of reached) {
    const text = readOrEmpty(join(root, file)).replace(COMMENT_LINE, '');
    found.texts.set(file, text);
    for (const [, name = ''] of text.matchAll(PACKAGE))
      found.packages.set(name, posix.dirname(file));
    for (const [, isImport, name = ''] of text.matchAll(RELATIVE)) {
      const path = posix.join('/', posix.dirname(file), name).slice(1).replace(/\/$/, '');
      const source = byStem.get(stemOf(path) || 'index');
      if (path === folder && isImport) found.self = true;
      if (source) reached.add(source);
      else if (!tracked.has(path) && !folders.has(path)) found.untracked.push(path);
    }
  }
  return found;
}
