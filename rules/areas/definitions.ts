// Finds a long file's definitions by indentation, which works in every language and needs no parser.

export interface Definition {
  name: string;
  /** Its first line, counted from 1. */
  from: number;
  lines: string[];
}

const INTRODUCES = /^\s*(#|\/\/|\/?\*|--|@)/;
const CLOSES = /^\s*([)\]}]|end\b)/;
const CONTINUES = /^\s*([)\]}{]|(end|else|elif|except|finally|catch)\b)/;
const NAME =
  /\b(?:class|def|function|fn|func|struct|enum|trait|impl|interface|type|const|let|var)\b\*?\s*(?:\([^)]*\)\s*)?(\w+)|(\w+)\s*[(=:]/;

/** Infinite for a blank line. */
function indentOf(line: string): number {
  const indent = line.search(/\S/);
  return indent < 0 ? Number.POSITIVE_INFINITY : indent;
}

/** Where definitions start at this indentation. Comments and decorators go with what follows them. */
function startsAt(lines: string[], level: number): number[] {
  return lines.flatMap((line, index) => {
    const previous = lines[index - 1];
    if (previous === undefined || indentOf(line) !== level || CONTINUES.test(line)) return [];
    const follows = indentOf(previous) > level && !INTRODUCES.test(previous);
    return follows || CLOSES.test(previous) ? [index] : [];
  });
}

function nameOf(lines: string[]): string {
  const first = lines.find((line) => line.trim() !== '' && !INTRODUCES.test(line)) ?? '';
  const [, declared, assigned] = NAME.exec(first.slice(0, 200)) ?? [];
  return declared ?? assigned ?? '';
}

/** Cuts at the outermost level that has a start. Text with no structure is cut evenly. */
function cutsIn(lines: string[], most: number): number[] {
  const levels = [...new Set(lines.map(indentOf))].filter(Number.isFinite).sort((a, b) => a - b);
  for (const level of levels) {
    const starts = startsAt(lines, level);
    if (starts.length > 0) return starts;
  }
  const parts = Math.ceil(lines.length / most);
  return Array.from({ length: parts - 1 }, (_, at) => Math.ceil(((at + 1) * lines.length) / parts));
}

/** Consecutive parts of the text, none longer than `most`. A longer definition is divided by those inside it. */
export function definitionsIn(lines: string[], most: number, from = 1): Definition[] {
  if (lines.length <= most) return [{ name: nameOf(lines), from, lines }];
  const starts = [0, ...cutsIn(lines, most)];
  return starts.flatMap((start, index) =>
    definitionsIn(lines.slice(start, starts[index + 1]), most, from + start),
  );
}
