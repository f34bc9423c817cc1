import type { TSchema } from '@sinclair/typebox';

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };
const RENAMED: Record<string, string> = {
  focus_areas: 'focus',
  issues: 'issue',
  suites: 'suite',
  skip_suites: 'skip-suite',
  role_agents: 'role-agent',
  role_efforts: 'role-effort',
  model_prices: 'model-price',
};

export function flagFor(key: string): string {
  return `--${RENAMED[key] ?? key.replaceAll('_', '-')}`;
}

/** Reads `90m`, `8h` or `1h30m` as seconds. */
export function parseDuration(text: string): number | null {
  if (!/^(\d+(\.\d+)?[smhd])+$/.test(text)) return null;
  const parts = [...text.matchAll(/([\d.]+)([smhd])/g)];
  return parts.reduce((sum, [, size, unit]) => sum + Number(size) * (SECONDS[unit ?? ''] ?? 0), 0);
}

export type Path = (string | number)[];
/** How the value at a path was written, in a format where text needs no quotes. */
type Spelling = (path: Path) => string | undefined;

function typesOf(schema: TSchema): string[] {
  return (schema.anyOf as TSchema[] | undefined)?.flatMap(typesOf) ?? [schema.type].flat();
}

function wordsOf(schema: TSchema): unknown[] {
  return (schema.anyOf as TSchema[] | undefined)?.flatMap(wordsOf) ?? schema.enum ?? [schema.const];
}

function memberOf(schema: TSchema, type: string): TSchema {
  const members: TSchema[] = schema.anyOf ?? [];
  return members.find((member) => typesOf(member).includes(type)) ?? schema;
}

function coerceText(key: string, schema: TSchema, value: string): unknown {
  const text = value.trim().toLowerCase();
  const word = wordsOf(schema).find((w) => typeof w === 'string' && w.toLowerCase() === text);
  if (word) return word;

  const types = typesOf(schema);
  if (types.includes('boolean') && /^(true|false)$/.test(text)) return text === 'true';
  if (!types.includes('number') && !types.includes('integer')) return value;
  if (text === 'null' && types.includes('null')) return null;
  if (/^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/.test(text)) return Number(text);
  return (/_(duration|timeout)$/.test(key) ? parseDuration(text) : null) ?? value;
}

function coerceKeys(schema: TSchema, input: object, path: Path, spell?: Spelling) {
  const known: Record<string, TSchema> = schema.properties ?? {};
  const names = new Map(Object.keys(known).map((name) => [name.toLowerCase(), name]));
  const [anyKey] = Object.values<TSchema>(schema.patternProperties ?? {});
  const taken = new Set(Object.keys(input));

  const entries = Object.entries(input).flatMap(([typed, value]) => {
    const name = names.get(typed.trim().toLowerCase());
    const part = name === undefined ? anyKey : known[name];
    // A key with nothing after it is as good as left out.
    if (spell && value === null && part?.type && !typesOf(part).includes('null')) return [];

    const key = name === undefined || taken.has(name) ? typed : name;
    taken.add(key);
    return [[key, coerceValue(part, value, [...path, key], spell)]];
  });
  return Object.fromEntries(entries) as Record<string, unknown>;
}

function coerceValue(
  schema: TSchema | undefined,
  value: unknown,
  path: Path,
  spell?: Spelling,
): unknown {
  if (!schema || value === null) return value;
  if (typeof value === 'string') return coerceText(String(path.at(-1)), schema, value);

  const types = typesOf(schema);
  if (Array.isArray(value)) {
    const { items } = memberOf(schema, 'array');
    return value.map((item, index) => coerceValue(items, item, [...path, index], spell));
  }
  if (typeof value === 'object') {
    const member = memberOf(schema, 'object');
    return types.includes('object') ? coerceKeys(member, value, path, spell) : value;
  }
  const fits =
    (Number.isInteger(value) && types.includes('integer')) || types.includes(typeof value);
  return spell && !fits && types.includes('string') ? (spell(path) ?? String(value)) : value;
}

/**
 * Takes settings as people type them: keys and fixed words in any case, numbers as text, and times
 * with units. What makes no sense is left as it is, for validation to name.
 */
export function coerce(schema: TSchema, input: object, spell?: Spelling): Record<string, unknown> {
  return coerceKeys(schema, input, [], spell);
}
