import { stripVTControlCharacters } from 'node:util';
import { clip } from '../rules/text.js';

// Control characters but tab and newline, and the marks that reorder text on screen.
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a repo or an agent, made safe for a terminal. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(UNPRINTABLE, '');
}

export function oneLine(text: string, longest = 200): string {
  return clip(plain(text).replace(/\s+/g, ' ').trim(), longest);
}

export function dollars(usd: number): string {
  return `$${usd.toFixed(2)}`;
}

/** One line that Markdown shows as it is. */
export function markdownText(text: string, longest = 300): string {
  return oneLine(text, longest).replace(/[\\`*_[\]<>&|#~!]/g, '\\$&');
}
