import { BadInput } from '../../../schemas/errors.js';

/** One line of `suites` or `skip_suites`. */
export interface SuiteEntry {
  text: string;
  /** From the target's folder, and empty for that itself. */
  folder: string;
  /** A runner's name, or a command. */
  how: string | null;
}

export function suiteEntries(texts: string[] = []): SuiteEntry[] {
  return texts.map((text) => {
    const [, path = '', how = ''] = /^([^=]*)=?(.*)$/s.exec(text) ?? [];
    const parts = path.trim().split(/[\\/]/);
    if (parts[0] === '' || parts.includes('..')) {
      throw new BadInput(
        `the suite "${text}" must start with a folder inside the target, such as "." or "web"`,
      );
    }
    const folder = parts.filter((part) => part !== '' && part !== '.').join('/');
    return { text, folder, how: how.trim() || null };
  });
}
