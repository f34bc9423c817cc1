const SECTIONS = [
  'description',
  'technical_context',
  'requirements',
  'acceptance_criteria',
  'constraints',
  'references',
] as const;
export type TicketSections = Record<(typeof SECTIONS)[number], string>;

const HEADING = /^ {0,3}(#{1,6})(?:\s|$)/;
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;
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
export function saysSomething(markdown: string): boolean {
  const lines = markdown.replace(/<!--[\s\S]*?(-->|$)/g, '').split('\n');
  return lines.some((line) => !HEADING.test(line) && /[\p{L}\p{N}]/u.test(line));
}

/** A section ends at the next known one, or at a heading as high as its own. */
export function sectionsOf(body: string): TicketSections {
  const found = new Map<keyof TicketSections | 'opening' | 'other', string[]>();
  let current: { name: keyof TicketSections | 'opening' | 'other'; depth: number } = {
    name: 'opening',
    depth: 0,
  };
  let fence: string | undefined;

  const lines = body.split('\n');
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const mark = FENCE.exec(line)?.[1];
    if (!fence) fence = mark;
    else if (mark?.startsWith(fence)) fence = undefined;

    const name = sectionNamed(line);
    const isUnderlined = name !== undefined && UNDERLINE.test(lines[index + 1] ?? '');
    const isMarked = isUnderlined || (name !== undefined && /^\*\*.*\*\*:?\s*$/.test(line));
    const depth = fence ? 0 : (HEADING.exec(line)?.[1]?.length ?? (isMarked ? 2 : 0));
    if (depth > 0 && name) {
      current = { name, depth };
      if (isUnderlined) index++;
      continue;
    }
    if (depth > 0 && depth <= current.depth) current = { name: 'other', depth: 0 };
    if (!found.has(current.name)) found.set(current.name, []);
    found.get(current.name)?.push(line);
  }

  const text = (name: keyof TicketSections | 'opening'): string =>
    (found.get(name) ?? []).join('\n').trim();
  const sections = Object.fromEntries(SECTIONS.map((name) => [name, text(name)])) as TicketSections;
  const description = [sections.description, text('opening')].find(saysSomething) ?? '';
  return { ...sections, description };
}

/** In prose, `and/or` and `Node.js` are no paths, so there it takes both a folder and an ending. */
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
