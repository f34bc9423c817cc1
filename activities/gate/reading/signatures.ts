import type { Parameter } from '../syntax/constructs.js';

function positional(all: Parameter[]): Parameter[] {
  return all.filter(({ by }) => by === 'position' || by === 'either');
}

function isRest({ by }: Parameter): boolean {
  return by === 'other-keywords' || by === 'other-positions';
}

/**
 * The first way in which a call that worked would now fail, or bind its arguments differently.
 * `text` is the new function, which may still pick an old keyword out of the rest.
 */
export function breakage(old: Parameter[], current: Parameter[], text: string): string | null {
  const takes = (by: Parameter['by']): boolean => current.some((one) => one.by === by);
  const [before, after] = [positional(old), positional(current)];
  const kept = new Set<Parameter>();

  for (const was of old.filter(
    (one) => !isRest(one) && !(one.optional && one.name.startsWith('_')),
  )) {
    const { name, by, optional } = was;
    const index = before.indexOf(was);
    const now = by === 'position' ? after[index] : current.find((one) => one.name === name);
    if (!now) {
      if (was.isUnchecked && by === 'keyword' && text.includes(name)) continue;
      const byKeyword =
        takes('other-keywords') && (takes('other-positions') || text.includes(name));
      if (by === 'position' ? takes('other-positions') : byKeyword) continue;
      return `no longer takes \`${name}\``;
    }
    if (by !== 'position' && now.by === 'position') return `no longer takes \`${name}\` by name`;
    const swapped = now.name !== name && after.some((one) => one.name === name);
    if (index >= 0 && (after[index] !== now || swapped))
      return `no longer takes \`${name}\` as argument ${index + 1}`;
    if (optional && !now.optional && !now.isUnchecked) return `now requires \`${name}\``;
    kept.add(now);
  }
  const required = current.find((one) => !one.optional && !one.isUnchecked && !kept.has(one));
  return required && !old.some(isRest) ? `now requires \`${required.name}\`` : null;
}
