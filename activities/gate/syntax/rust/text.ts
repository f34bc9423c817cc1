// What has to be read from Rust's text, since the tree has no comments and leaves macros unparsed.

const COMMENT_OR_TEXT =
  /\/\/[^\r\n]*|\/\*[\s\S]*?\*\/|\b[bc]?r(#*)"[\s\S]*?"\1|"[^"\\]*(?:\\[\s\S][^"\\]*)*"|'(?:\\.[^'\n]*|[^'\\\n])'/gu;

/** The macros whose arguments are known to be ordinary expressions. */
const TAKES_EXPRESSIONS =
  /\b(\w*assert\w*|vec|format|format_args|e?print(ln)?|write(ln)?|panic|unreachable|todo|unimplemented|dbg|bail|ensure|anyhow|trace|debug|info|warn|error)!\s*$/;

/** The code alone, at the same offsets. */
export function withoutCommentsAndTexts(text: string): string {
  return text.replace(COMMENT_OR_TEXT, (found) => found.replace(/[^\n]/g, ' '));
}

export interface DocComment {
  start: number;
  end: number;
  /** It documents what it is inside of. */
  isInner: boolean;
  content: string;
}

export function docComments(text: string): DocComment[] {
  return [...text.matchAll(COMMENT_OR_TEXT)].flatMap(({ 0: found, index: start }) => {
    if (!/^\/(\/!|\*!|\/\/(?!\/)|\*\*(?![*/]))/.test(found)) return [];
    const content = found[1] === '/' ? found.slice(3) : found.slice(3, -2).replace(/^ *\* /gm, '');
    return { start, end: start + found.length, isInner: found[2] === '!', content };
  });
}

/** Writes `assert!(a)` as `assert (a)`, and `vec![a; 2]` as `vec (a, 2)`, wherever that parses. */
export function macrosAsCalls(text: string, parses: (text: string) => boolean): string {
  const code = withoutCommentsAndTexts(text);
  const result = text.split('');
  const opened: { at: number; semicolon?: number }[] = [];

  for (const { 0: sign, index } of code.matchAll(/[()[\]{};]/g)) {
    const innermost = opened.at(-1);
    if ('([{'.includes(sign)) opened.push({ at: index });
    else if (innermost && sign === ';') innermost.semicolon = index;
    else if (innermost) {
      const { at, semicolon = -1 } = opened.pop() ?? innermost;
      if (sign === '}' || !TAKES_EXPRESSIONS.test(code.slice(Math.max(0, at - 60), at))) continue;
      const inside = result.slice(at + 1, index);
      if (semicolon >= 0) inside[semicolon - at - 1] = ',';
      if (!parses(`fn f() { m(${inside.join('')}); }`)) continue;
      const bang = code.lastIndexOf('!', at);
      Object.assign(result, { [bang]: ' ', [at]: '(', [index]: ')' });
      if (semicolon >= 0) result[semicolon] = ',';
    }
  }
  return result.join('');
}
