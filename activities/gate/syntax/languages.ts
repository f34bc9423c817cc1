import { matcher } from '../../../rules/gate/paths.js';
import { go } from './go/index.js';
import { javascript } from './javascript/index.js';
import type { Language } from './language.js';
import { python } from './python/index.js';
import { rust } from './rust/index.js';

/** A new language takes a grammar in `package.json`, a table like Python's, and a row here. */
export const LANGUAGES: Language[] = [python, javascript, rust, go];

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(({ extensions }) => extensions.some((end) => path.endsWith(end)));
}

/** Whether one of a runner's globs for code is in a language that has a table. */
export function isParsed(globs: string[]): boolean {
  return LANGUAGES.some(({ extensions }) =>
    extensions.map((end) => `file${end}`).some(matcher(globs)),
  );
}
