import { Lexer, Marked, type Token } from 'marked';

interface Section {
  /** Empty for what comes before the first heading. */
  heading: string;
  /** The heading's line, counted from 0. */
  line: number;
  text: string;
}

// Only `#` headings and fenced code matter here, so other blocks are read as paragraphs. Deeply
// nested lists and quotes would overflow the stack, and an HTML tag would hide the next heading.
const off = (): undefined => undefined;
const { defaults } = new Marked({
  gfm: false,
  tokenizer: { list: off, blockquote: off, html: off, code: off, def: off, lheading: off },
});

/** The blocks of Markdown that has LF line ends. Their `raw` texts add up to the input. */
export function blocksOf(markdown: string): Token[] {
  // A fence in a list may be indented by any amount. The padding keeps the offsets.
  const aligned = markdown.replace(/^[ \t]*(```|~~~).*/gm, (line) =>
    line.trim().padEnd(line.length),
  );
  let end = 0;
  // Without a last line end, marked takes quadratic time over a long fence.
  return new Lexer(defaults).blockTokens(`${aligned}\n`).map((block) => {
    const start = end;
    end += block.raw.length;
    return { ...block, raw: markdown.slice(start, end) };
  });
}

/** Splits Markdown at each heading of level `deepest` or higher. */
export function sectionsOf(markdown: string, deepest = 6): Section[] {
  let current: Section = { heading: '', line: 0, text: '' };
  const sections = [current];
  let line = 0;
  for (const block of blocksOf(markdown)) {
    if (block.type === 'heading' && block.depth <= deepest && block.text !== '') {
      current = { heading: block.text.replace(/[#:*]/g, '').trim(), line, text: '' };
      sections.push(current);
    } else current.text += block.raw;
    line += block.raw.split('\n').length - 1;
  }
  return sections.map((section) => ({ ...section, text: section.text.trim() }));
}

/** Escapes headings and HTML, and closes an open fence, so that the text stays in its section. */
export function asSectionBody(markdown: string): string {
  const text = markdown.trim();
  const escaped = blocksOf(text).map(({ type, raw }) =>
    type === 'code' ? raw : raw.replace(/^( {0,3})(#{1,6}[^\S\n]|[-=]+\s*$|<)/gm, '$1\\$2'),
  );
  // A heading that is added ends up in code only if a fence was left open.
  const last = blocksOf(`${text}\n# Next`).at(-1);
  const closing = last?.type === 'code' ? `\n${/`+|~+/.exec(last.raw)?.[0]}` : '';
  return escaped.join('') + closing;
}

/** Without HTML comments, such as those that a template leaves. */
export function uncommented(markdown: string): string {
  return markdown.replace(/\r\n?/g, '\n').replace(/<!--[\s\S]*?(-->|$)/g, '');
}

/** What its author says, without code and quotations. */
export function withoutCode(markdown: string): string {
  return blocksOf(uncommented(markdown))
    .flatMap(({ type, raw }) => (type === 'code' ? [] : raw))
    .join('')
    .replace(/^[ \t]*>.*\n?/gm, '')
    .replace(/`[^`\n]*`/g, '…');
}
