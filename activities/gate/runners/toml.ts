// Reads and edits a parsed TOML file, whose shape nothing has checked.

export type Table = Record<string, unknown>;

export const isTable = (value: unknown): value is Table =>
  typeof value === 'object' && value !== null;
export const listOf = (value: unknown): unknown[] => (value === undefined ? [] : [value].flat());
export const entriesOf = (value: unknown): [string, unknown][] => Object.entries(value ?? {});

export function valueAt(table: unknown, key: string): unknown {
  return key.split('.').reduce((value, part) => (isTable(value) ? value[part] : undefined), table);
}

export function withValue(
  table: unknown,
  [key = '', ...rest]: string[],
  value: unknown,
): Table | null {
  const { [key]: old, ...others } = isTable(table) ? table : {};
  const inner = rest.length > 0 ? withValue(old, rest, value) : value;
  const result = inner === undefined || inner === null ? others : { ...others, [key]: inner };
  return Object.keys(result).length > 0 ? result : null;
}
