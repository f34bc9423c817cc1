// Tests that have a title instead of a name. Their ids are `file::[project] group > title`.

/** Stands for a part of a title that is only known as the test runs. */
export const ANY_TEXT = '…';

/** The quotes keep it apart from any identifier. */
export function titleName(title: string): string {
  return `'${title}'`;
}

export function isTitle(name: string): boolean {
  return name.startsWith("'");
}

/** Whether an id has these titles in a row. With `isWhole`, it has no others. */
export function hasTitles(id: string, names: string[], isWhole = false): boolean {
  const pattern = names
    .map((name) => name.slice(1, -1).trim())
    .join(' > ')
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    .replace(/\s+/g, '\\s+')
    .replaceAll(ANY_TEXT, '.*');
  const [start, end] = isWhole ? ['::', '$'] : ['(::| > )', '( > |$)'];
  return new RegExp(`${start}(\\[.*?\\] )?\\s*${pattern}\\s*( #\\d+)?${end}`, 's').test(id);
}
