import { clip } from '../../text.js';

/** A value of the program under test. Null stands for one that cannot be compared, such as a function. */
export type Value = {
  type: string;
  /** For a value with no parts. */
  text?: string;
  /** The length of a collection, which may be more than the parts that were described. */
  size?: number;
  /** Each key reads as it would after the value's name: `[0]`, `['a']`, `.total`. */
  parts?: Record<string, Value>;
  /** An instance of the project's own class. */
  isObject?: boolean;
} | null;

export interface ValueDifference {
  /** The keys that lead to it. */
  at: string;
  before: Value | undefined;
  after: Value | undefined;
}

const TOLERANCE = 1e-9;
const MOST_PARTS_SHOWN = 8;
const BRACKETS: Record<string, string> = { list: '[]', tuple: '()', dict: '{}', set: '{}' };
const TRUTH: Record<string, string> = { True: '1', False: '0' };

function isSameScalar(old: NonNullable<Value>, next: NonNullable<Value>): boolean {
  if (old.type === next.type && old.text === next.text) return true;
  if (![old, next].every(({ type }) => ['int', 'float', 'bool'].includes(type))) return false;

  const [a = 0, b = 0] = [old, next].map(({ text = '' }) => Number(TRUTH[text] ?? text));
  // Sums in another order differ in their last digits.
  if (old.type === 'float' && next.type === 'float')
    return Math.abs(a - b) <= TOLERANCE * Math.max(Math.abs(a), Math.abs(b), 1e-3);
  // An integer that became a float is another result, but for the 0 of an empty sum.
  return old.type !== next.type && a === b && (a === 0 || [old.type, next.type].includes('bool'));
}

/**
 * The first place where two values differ. How an object stores its data may change, so its class,
 * its fields and their types are held against nobody.
 */
export function differenceIn(
  before: Value,
  after: Value,
  at = '',
  inObject = false,
): ValueDifference | null {
  if (!before || !after) return null;
  const here = { at, before, after };
  if (before.isObject || after.isObject) {
    if (before.type !== after.type) return inObject || (before.parts && after.parts) ? null : here;
  } else if (!before.parts || before.type !== after.type) {
    return isSameScalar(before, after) || (inObject && before.type !== after.type) ? null : here;
  }

  const [old, next] = [before.parts ?? {}, after.parts ?? {}];
  const isComplete =
    Object.keys(old).length === before.size && Object.keys(next).length === after.size;
  for (const key of new Set([...Object.keys(old), ...Object.keys(next)])) {
    const [a, b] = [old[key], next[key]];
    if (a === undefined || b === undefined) {
      if (isComplete) return { at: at + key, before: a, after: b };
      continue;
    }
    const found = differenceIn(a, b, at + key, inObject || before.isObject);
    if (found) return found;
  }
  return before.size === after.size ? null : here;
}

export function show(value: Value | undefined, depth = 0): string {
  if (value === undefined) return 'nothing';
  if (value === null) return '…';
  const { type, text, parts, size, isObject } = value;
  if (!parts) return clip(text ?? '', depth === 0 ? 300 : 80);

  const entries = Object.entries(parts).filter(([, part]) => part || !isObject);
  const shown = entries.slice(0, depth < 3 ? MOST_PARTS_SHOWN : 0).map(([key, part]) => {
    const label =
      isObject && key ? `${key.slice(1)}=` : type === 'dict' ? `${key.slice(1, -1)}: ` : '';
    return label + show(part, depth + 1);
  });
  const more = (size ?? entries.length) - shown.length;
  const inside = [...shown, ...(more > 0 ? [`… ${more} more`] : [])].join(', ');
  const brackets = isObject ? undefined : BRACKETS[type];
  return brackets ? `${brackets[0]}${inside}${brackets[1]}` : `${type}(${inside})`;
}
