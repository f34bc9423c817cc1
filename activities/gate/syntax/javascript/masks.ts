// Types that the grammar rejects. A node keeps the text of the file, and any type will do in its place.

const filled = (character: string) => (text: string) => character.repeat(text.length);

export function masked(text: string): string {
  return text
    .replace(
      /(?<=typeof )import\((['"])[^'"\s]*\1\)|\bimport\((['"])[^'"\s]*\2\)(?=\.[A-Z])/g,
      filled('_'),
    )
    .replace(/(?<=export type )\*( as \w+)? (?=from)/g, (all) => `{${' '.repeat(all.length - 2)}}`)
    .replace(/(?<=[\w>\]])\?(?=\])/g, ' ')
    .replace(/(?<=[<,]\s{0,40})(in out|in|out) (?=[A-Z])|(?<=static )accessor /g, filled(' '));
}
