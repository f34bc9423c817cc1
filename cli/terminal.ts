import { plain } from '../system/text.js';

export { plain };

/** Progress, on stderr. */
export function say(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

/** A result, on stdout. */
export function print(text: string): void {
  process.stdout.write(`${plain(text)}\n`);
}

export function printJson(value: unknown): void {
  // JSON leaves these control characters as they are, and some terminals act on them.
  const text = JSON.stringify(value, null, 2).replace(
    /[\u007f-\u009f]/g,
    (character) => `\\u00${character.charCodeAt(0).toString(16)}`,
  );
  process.stdout.write(`${text}\n`);
}
