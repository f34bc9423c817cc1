import type { Language } from './language.js';
import { python } from './python/index.js';

/** A new language takes a grammar in `package.json`, a table like Python's, and a row here. */
const LANGUAGES: Language[] = [python];

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(({ extensions }) => extensions.some((end) => path.endsWith(end)));
}
