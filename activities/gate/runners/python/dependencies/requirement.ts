import type { Dependency } from '../../../../../rules/gate/dependencies.js';

export type Place = Pick<Dependency, 'file' | 'group' | 'kind'>;

const NAMED = /^([a-z0-9](?:[\w.-]*[a-z0-9])?)\s*(?:$|[[(<>=!~;@])/i;

export function normalized(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '-');
}

/** Empty for a path, an address or an option. */
export function nameIn(text: string): string {
  return /^\S+\.(whl|zip|tar\.gz)$/.test(text) ? '' : normalized(NAMED.exec(text)?.[1] ?? '');
}

/** An entry that must be a PEP 508 requirement. Pip checks the rest of its syntax. */
export function requirement(place: Place, written: unknown): Dependency {
  const text = String(written).trim().replace(/\s+/g, ' ');
  const name = typeof written === 'string' ? nameIn(text) : '';
  if (name) return { ...place, name, text };
  return { ...place, name, kind: 'invalid', text: `${JSON.stringify(text)} is not a requirement` };
}

/** Without comments, blank lines and line continuations. */
export function linesIn(text: string): string[] {
  return text
    .replace(/\\\r?\n/g, ' ')
    .split(/\r\n?|\n/)
    .map((line) => line.replace(/(^|\s)#.*/, '').replace(/\s+/g, ' '))
    .map((line) => line.trim())
    .filter(Boolean);
}

/** Poetry's `^1.2`, `~1.2` and `1.2` as pip writes them. */
export function poetrySpecifier(constraint: string): string {
  const parts = constraint.match(/[\^~<>=!]*\s*[^\s,^~<>=!]+/g) ?? [];
  return parts
    .filter((part) => part.trim() !== '*')
    .map((part) => {
      const [, operator = '', version = ''] = /^([\^~<>=!]*)\s*(.*)/.exec(part.trim()) ?? [];
      if (operator !== '^' && operator !== '~')
        return `${operator.replace(/^=?$/, '==')}${version}`;

      const numbers = (/^[\d.]*\d/.exec(version)?.[0] ?? '0').split('.').map(Number);
      const firstNonZero = numbers.findIndex((number) => number > 0);
      const fixed = operator === '~' ? 1 : firstNonZero < 0 ? Infinity : firstNonZero;
      const at = Math.min(fixed, numbers.length - 1);
      return `>=${version},<${[...numbers.slice(0, at), (numbers[at] ?? 0) + 1].join('.')}`;
    })
    .join(',');
}
