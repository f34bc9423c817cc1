import { isRecord } from '../../../config/user-file.js';
import { jsonOrNull } from '../../../rules/or-else.js';
import { nestsTooDeep } from '../../../schemas/validate.js';

export type JsonObject = Record<string, unknown>;

const BETWEEN_STRINGS = /[\s\d[\]:,.+\-Eaeflnrstu]/;
const DEEPEST = 100;

/** The last JSON object in a program's output, whatever else is printed around it. */
export function lastObject(text: string): JsonObject | null {
  for (let end = text.lastIndexOf('}'); end > 0; end = text.lastIndexOf('}', end - 1)) {
    const start = openingBrace(text, end);
    const object = start === null ? null : parseObject(text.slice(start, end + 1));
    if (object) return object;
  }
  return null;
}

export function parseObject(text: string): JsonObject | null {
  const value = jsonOrNull(text);
  if (!isRecord(value)) return null;
  return nestsTooDeep(value) ? (pruned(value, DEEPEST) as JsonObject) : value;
}

/** Still too deep for validation, which says so, but no longer for the stack of what walks it. */
function pruned(value: unknown, levels: number): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (levels === 0) return null;
  if (Array.isArray(value)) return value.map((item) => pruned(item, levels - 1));
  return Object.fromEntries(
    Object.entries(value).map(([key, part]) => [key, pruned(part, levels - 1)]),
  );
}

/** Walks backwards, and gives up at the first thing that JSON cannot hold. */
function openingBrace(text: string, end: number): number | null {
  let depth = 0;
  let inString = false;

  for (let at = end; at >= 0 && depth <= DEEPEST; at--) {
    const char = text.charAt(at);
    if (char === '"' && !isEscaped(text, at)) inString = !inString;
    else if (inString) {
      if (char === '\n') return null;
    } else if (char === '}') depth++;
    else if (char === '{') {
      if (--depth === 0) return at;
    } else if (!BETWEEN_STRINGS.test(char)) return null;
  }
  return null;
}

function isEscaped(text: string, at: number): boolean {
  let slashes = 0;
  while (text[at - slashes - 1] === '\\') slashes++;
  return slashes % 2 === 1;
}
