// Valid code that the grammar rejects, most of it types. A node keeps the text that the file has.

const filled = (character: string) => (text: string) => character.repeat(text.length);

export function respell(text: string): string {
  return text
    .replace(/\busing(?=\s*[(=.])/g, filled('_'))
    .replace(
      /(?<=typeof )import\((['"])[^'"\s]*\1\)|\bimport\((['"])[^'"\s]*\2\)(?=\.[A-Z])/g,
      filled('_'),
    )
    .replace(/(?<=export type )\*( as \w+)? (?=from)/g, (all) => `{${' '.repeat(all.length - 2)}}`)
    .replace(/(?<=[\w>\]])\?(?=\])/g, ' ')
    .replace(/(?<=[<,]\s{0,40})(in out|in|out) (?=[A-Z])|(?<=static )accessor /g, filled(' '));
}
