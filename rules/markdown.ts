import { Lexer } from 'marked';

export interface MarkdownLine {
  text: string;
  /** Of a `#` heading; 0 for any other line. */
  level: number;
  /** The opening fence, such as `~~~`, of the code block that the line is part of. */
  fence?: string;
}

export interface Section {
  /** Empty for what comes before the first heading. */
  heading: string;
  /** The heading's line, counted from 0. */
  line: number;
  text: string;
}

/**
 * The lexer gets only the lines that may be a fence or a heading. Deeply nested lists and quotes
 * would overflow its stack, and an HTML tag would hide the heading on the next line.
 */
function outlineOf(line: string): string {
  return /^(\s*(```|~~~)| {0,3}#)/.test(line) ? `${line.trim()}\n` : '\n';
}

/** Finds the headings and fenced code in Markdown that has LF line ends. */
export function markdownLines(markdown: string): MarkdownLine[] {
  const texts = markdown.split('\n');
  const lines = texts.map((text): MarkdownLine => ({ text, level: 0 }));
  let start = 0;
  for (const token of new Lexer().blockTokens(texts.map(outlineOf).join(''))) {
    const raw = token.raw.split('\n');
    const own = lines.slice(start, start + raw.length - (raw.at(-1) === '' ? 1 : 0));
    const fence = token.type === 'code' && /^(`+|~+)/.exec(token.raw)?.[0];
    if (fence) for (const line of own) line.fence = fence;
    if (token.type === 'heading' && own[0]) own[0].level = token.depth;
    start += raw.length - 1;
  }
  return lines;
}

/** Splits Markdown at each heading of level `deepest` or higher. */
export function sectionsOf(markdown: string, deepest = 6): Section[] {
  let current: Section = { heading: '', line: 0, text: '' };
  const sections = [current];
  for (const [line, { text, level }] of markdownLines(markdown).entries()) {
    const heading = level > 0 && level <= deepest && text.replace(/[#:*]/g, '').trim();
    if (heading) {
      current = { heading, line, text: '' };
      sections.push(current);
    } else current.text += `${text}\n`;
  }
  return sections.map((section) => ({ ...section, text: section.text.trim() }));
}

/** Escapes headings and HTML, and closes an open fence, so that the text stays in its section. */
export function asSectionBody(markdown: string): string {
  const lines = markdownLines(`${markdown.trim()}\n`);
  // The added last line is in a code block only if the text left one open.
  const open = lines.pop()?.fence;
  const escaped = lines.map(({ text, fence }) =>
    fence ? text : text.replace(/^( {0,3})(#{1,6}\s|[-=]+\s*$|<)/, '$1\\$2'),
  );
  return [...escaped, ...(open ? [open] : [])].join('\n');
}

/** Without HTML comments, such as those that a template leaves. */
export function uncommented(markdown: string): string {
  return markdown.replace(/\r\n?/g, '\n').replace(/<!--[\s\S]*?(-->|$)/g, '');
}

/** What its author says, without code and quotations. */
export function prose(markdown: string): string {
  return markdownLines(uncommented(markdown))
    .flatMap(({ text, fence }) => (fence || text.trimStart().startsWith('>') ? [] : text))
    .join('\n')
    .replace(/`[^`\n]*`/g, '…');
}
