import { blocksOf, uncommented } from '../markdown.js';

const SECTIONS = [
  'description',
  'technical_context',
  'requirements',
  'acceptance_criteria',
  'constraints',
  'references',
] as const;
type TicketSections = Record<(typeof SECTIONS)[number], string>;

const BOLD = /^\*\*.*\*\*:?\s*$/;
const UNDERLINE = /^(={3,}|-{3,})\s*$/;
const EXTENSION = /[\w-]\.[A-Za-z]\w{0,9}$/;
const SOURCE_FILE =
  /\.([cm]?[jt]sx?|py|go|rs|java|kt|rb|php|c|h|cc|cpp|cs|swift|sh|sql|json|ya?ml|toml|xml|md|html|less|s?css|vue|properties)$/;
const MOST_FILES = 100;

function sectionNamed(line: string): keyof TicketSections | undefined {
  const words = line.toLowerCase().match(/[a-z]+/g) ?? [];
  return SECTIONS.find((name) => name === words.join('_'));
}

/** Whether there is anything to read beside headings, comments and empty bullets. */
export function hasContent(markdown: string): boolean {
  const lines = uncommented(markdown).split('\n');
  return lines.some((line) => !/^ {0,3}#{1,6}\s/.test(line) && /[\p{L}\p{N}]/u.test(line));
}

/**
 * A section starts at its name, as a heading, in bold or underlined. It ends at the next known one,
 * or at a heading as high as its own.
 */
export function ticketSections(body: string): TicketSections {
  const found: Partial<TicketSections & { opening: string; other: string }> = {};
  let current: { name: keyof typeof found; level: number } = { name: 'opening', level: 0 };
  let underline = -1;

  // A name in bold or underlined may be any line of a paragraph.
  const lines = blocksOf(body).flatMap((block) =>
    block.raw.split(/(?<=\n)/).map((text) => ({ text, block })),
  );
  for (const [index, { text, block }] of lines.entries()) {
    const level = block.type === 'heading' && text.trim() ? block.depth : 0;
    const name = block.type === 'code' ? undefined : sectionNamed(text);
    const isUnderlined = UNDERLINE.test(lines[index + 1]?.text ?? '');
    if (name && (level > 0 || isUnderlined || BOLD.test(text))) {
      current = { name, level: level || 2 };
      if (isUnderlined) underline = index + 1;
    } else if (index !== underline) {
      if (level > 0 && level <= current.level) current = { name: 'other', level: 0 };
      found[current.name] = (found[current.name] ?? '') + text;
    }
  }

  found.description = [found.description, found.opening].find((text = '') =>
    hasContent(text.trim()),
  );
  return Object.fromEntries(
    SECTIONS.map((name) => [name, found[name]?.trim() ?? '']),
  ) as TicketSections;
}

/** In prose, `and/or` and `Node.js` are no paths, so there it takes both a folder and an extension. */
export function pathsIn(text: string): string[] {
  const paths = text.split('\n').flatMap((line) => {
    const item = /^\s*[-*+]\s+(\S+)\s*$/.exec(line)?.[1];
    const words = [...line.matchAll(/(`?)([^\s`()[\]<>"',;*]+)/g)];
    return words.flatMap(([, quote, word = '']) => {
      const path = word.replace(/(:\d+|#L\d+).*$|[.:!?]$/, '').replace(/^\.\//, '');
      if (!/^\.?[\p{L}\p{N}_][\p{L}\p{N}_@+./-]*$/u.test(path) || /^www\./.test(path)) return [];
      const isNested = path.includes('/');
      const standsOut = quote !== '' || word === item;
      const isPath = standsOut
        ? isNested || SOURCE_FILE.test(path)
        : isNested && EXTENSION.test(path);
      return isPath ? [path.replace(/\/$/, '')] : [];
    });
  });
  return [...new Set(paths)].slice(0, MOST_FILES);
}
