export function clip(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest - 1)}…` : text;
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

/** One word for a POSIX shell. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

const MOST_LISTED = 20;

/** The end of a long list, after an ellipsis. */
export function lastLines(lines: string[]): string[] {
  return [...(lines.length > MOST_LISTED ? ['  …'] : []), ...lines.slice(-MOST_LISTED)];
}

export function listSome(items: string[], most = 5): string {
  const shown = items.slice(0, most).map((item) => clip(item, 200));
  const rest = items.length - shown.length;
  return shown.join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** The start of a text, saying so if it is cut. */
export function headOf(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit)}\n[cut: ${text.length - limit} more characters]`;
}

/** The end of a program's output, which is where it says what went wrong. */
export function tailOf(output: string, limit = 600): string {
  const text = output.trim();
  return text.length <= limit ? text : `…${text.slice(-limit)}`;
}
