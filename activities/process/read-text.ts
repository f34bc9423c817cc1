import { readFileSync } from 'node:fs';

/** A file's text, or nothing if it cannot be read. */
export function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
