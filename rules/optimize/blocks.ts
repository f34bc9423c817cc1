interface SourceFile {
  path: string;
  text: string;
}

/** Lines that lie together outside the blocks, markers included. `start` is the first one's number. */
interface FixedPart {
  start: number;
  lines: string[];
}

/** A marker opens a comment, in whatever style. A sentence that mentions one is not a marker. */
const MARKER = /(?:^\W*(?:(?:rem|REM|dnl)\s+)?|[#;%!*/-]\s*)EVOLVE-BLOCK-(START|END)\b/;

function markerOn(line: string): string | undefined {
  return line.split('EVOLVE-BLOCK-').length === 2 ? MARKER.exec(line)?.[1] : undefined;
}

/** A BOM, the kind of line ending and blank lines at the end make no difference. */
function linesOf(text: string): string[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r\n?|\n/);
  return lines.slice(0, lines.findLastIndex((line) => line !== '') + 1);
}

/** The parts around a file's blocks, or what is wrong with its markers. */
function fixedParts({ path, text }: SourceFile): FixedPart[] | string {
  const parts: FixedPart[] = [{ start: 1, lines: [] }];
  let openedAt: number | null = null;

  for (const [index, line] of linesOf(text).entries()) {
    const marker = markerOn(line);
    if (marker && marker !== (openedAt ? 'END' : 'START')) {
      const where = openedAt ? `inside the block of line ${openedAt}` : 'outside any block';
      return `${path}:${index + 1} has an EVOLVE-BLOCK-${marker} ${where}`;
    }
    if (marker === 'END') parts.push({ start: index + 1, lines: [] });
    if (marker || !openedAt) parts.at(-1)?.lines.push(line);
    if (marker) openedAt = marker === 'START' ? index + 1 : null;
  }
  return openedAt
    ? `${path}:${openedAt} has an EVOLVE-BLOCK-START with no EVOLVE-BLOCK-END`
    : parts;
}

export function hasMarkers({ text }: SourceFile): boolean {
  return linesOf(text).some(markerOn);
}

function changeInFile(original: SourceFile, edited: SourceFile): string | null {
  const [before, after] = [fixedParts(original), fixedParts(edited)];
  if (typeof before === 'string') return before;
  if (typeof after === 'string') return after;
  if (before.length !== after.length) return `markers were added to or removed from ${edited.path}`;

  for (const [index, { start, lines }] of after.entries()) {
    const kept = before[index]?.lines ?? [];
    for (let at = 0; at < Math.max(lines.length, kept.length); at++) {
      if (lines[at] !== kept[at])
        return `${edited.path}:${start + at} differs from the first version`;
    }
  }
  return null;
}

/** The first change outside the baseline's blocks, or a fault in the markers. Null if there is neither. */
export function changeOutsideBlocks(baseline: SourceFile[], files: SourceFile[]): string | null {
  const added = files.find(({ path }) => !baseline.some((file) => file.path === path));
  if (added) return `${added.path} is a new file`;

  for (const original of baseline) {
    const edited = files.find(({ path }) => path === original.path);
    const change = edited ? changeInFile(original, edited) : `${original.path} was removed`;
    if (change) return change;
  }
  return null;
}
