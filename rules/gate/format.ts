import { clip } from '../text.js';

// A verdict goes into workflow history, so all that it quotes is bounded.

/** An id can hold a whole parameter, however long. */
export function shortId(id: string): string {
  return clip(id, 300);
}

export function firstLine(text: string, longest = 200): string {
  return clip(text.trim().split('\n', 1)[0] ?? '', longest);
}

export function indented(text: string, longest = 2000): string {
  return clip(text.trim(), longest).replace(/^/gm, '    ');
}

/** As `a.py:3-5,9`. */
export function placesIn(lines: Record<string, number[]>): string[] {
  return Object.entries(lines)
    .filter(([, numbers]) => numbers.length > 0)
    .map(([path, numbers]) => {
      const all = new Set(numbers);
      const ranges = numbers
        .filter((line) => !all.has(line - 1))
        .map((start) => {
          let end = start;
          while (all.has(end + 1)) end++;
          return end > start ? `${start}-${end}` : `${start}`;
        });
      return `${path}:${ranges.join(',')}`;
    });
}
