export interface Section {
  /** Empty for what comes before the first heading. */
  heading: string;
  level: number;
  /** The heading's line, counted from 0. */
  line: number;
  text: string;
}

const HEADING = /^ {0,3}(#{1,6})[ \t]+(\S.*)$/;

/** Which lines lie in fenced code, and the fence that the text leaves open, if any. */
function fences(lines: string[]): { fenced: boolean[]; open: string | null } {
  let open: string | null = null;
  const fenced = lines.map((line) => {
    const [, mark, rest = ''] = /^\s*(`{3,}|~{3,})(.*)$/.exec(line) ?? [];
    if (open === null) {
      if (mark && !rest.includes('`')) open = mark;
      return open !== null;
    }
    if (mark?.startsWith(open) && rest.trim() === '') open = null;
    return true;
  });
  return { fenced, open };
}

/** Cuts Markdown at each heading that `cuts` accepts. */
export function sectionsOf(
  markdown: string,
  cuts: (heading: string, level: number) => boolean = () => true,
): Section[] {
  const lines = markdown.split('\n');
  const { fenced } = fences(lines);
  let current: Section = { heading: '', level: 0, line: 0, text: '' };
  const sections = [current];

  for (const [line, text] of lines.entries()) {
    const [, marks = '', words = ''] = (!fenced[line] && HEADING.exec(text)) || [];
    const heading = words.replace(/[#:*]/g, '').trim();
    if (marks && cuts(heading, marks.length)) {
      current = { heading, level: marks.length, line, text: '' };
      sections.push(current);
    } else current.text += `${text}\n`;
  }
  return sections.map((section) => ({ ...section, text: section.text.trim() }));
}

/** Text that cannot start a section of its own, nor swallow the next one. */
export function contained(markdown: string): string {
  const lines = markdown.trim().split('\n');
  const { fenced, open } = fences(lines);
  const tamed = lines.map((line, at) =>
    fenced[at] ? line : line.replace(/^( {0,3})(#{1,6}\s|[-=]+\s*$|<)/, '$1\\$2'),
  );
  return [...tamed, ...(open ? [open] : [])].join('\n');
}

/** Without the comments that a pull request's template leaves. */
export function uncommented(markdown: string): string {
  return markdown.replace(/\r\n?/g, '\n').replace(/<!--[\s\S]*?(-->|$)/g, '');
}

/** What its author says, without code and quotations. */
export function prose(markdown: string): string {
  const lines = uncommented(markdown).split('\n');
  const { fenced } = fences(lines);
  return lines
    .filter((line, at) => !fenced[at] && !line.trimStart().startsWith('>'))
    .join('\n')
    .replace(/`[^`\n]*`/g, '…');
}
