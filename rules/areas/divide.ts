import type { Area, Piece } from '../../schemas/improve/areas.js';
import { clip } from '../text.js';
import { testsBySource } from './tests.js';

/** Areas come out at about 2,000 lines, since few are filled to the limit. */
export const MOST_LINES = 2400;
/** Opening a file is work too, and this bounds the length of an area's list of paths. */
const LEAST_LINES_OF_FILE = 10;
/** A group joins only one of the last few, so that an area holds neighbours. */
const NEIGHBOURS = 3;
const MOST_TESTS = 100;

interface Group {
  pieces: Piece[];
  size: number;
}

export function linesIn(pieces: Piece[]): number {
  return pieces.reduce((sum, { lines }) => sum + lines, 0);
}

export function sourcesIn(pieces: Piece[]): string[] {
  return [...new Set(pieces.map(({ path }) => path))];
}

/** A file's definitions in order, in groups of about equal length. */
function groupsOfFile(pieces: Piece[]): Group[] {
  const total = linesIn(pieces);
  const share = total / Math.ceil(total / (0.9 * MOST_LINES));
  const groups: Group[] = [];
  for (const piece of pieces) {
    const last = groups.at(-1);
    if (last && last.size < share && last.size + piece.lines <= MOST_LINES) {
      last.pieces.push(piece);
      last.size += piece.lines;
    } else groups.push({ pieces: [piece], size: Math.max(piece.lines, LEAST_LINES_OF_FILE) });
  }
  return groups;
}

function joined(groups: Group[]): Group[] {
  const result: Group[] = [];
  for (const group of groups) {
    const roomy = result.slice(-NEIGHBOURS).findLast(({ size }) => size + group.size <= MOST_LINES);
    if (roomy) {
      roomy.pieces.push(...group.pieces);
      roomy.size += group.size;
    } else result.push(group);
  }
  return result;
}

/** Groups the pieces under one folder, whose path has `start` characters. A folder that fits stays whole. */
function groupsUnder(pieces: Piece[], start: number): Group[] {
  const files = new Map<string, Piece[]>();
  const folders = new Map<string, Piece[]>();
  for (const piece of pieces) {
    const slash = piece.path.indexOf('/', start);
    const [children, name] =
      slash < 0 ? [files, piece.path] : [folders, piece.path.slice(0, slash + 1)];
    if (!children.get(name)?.push(piece)) children.set(name, [piece]);
  }
  return joined([
    ...joined([...files.values()].flatMap(groupsOfFile)),
    ...[...folders].flatMap(([folder, inside]) => groupsUnder(inside, folder.length)),
  ]);
}

/** The lines that the area has of each file that it does not have whole. */
export function partsIn(pieces: Piece[]): { path: string; from: number; to: number }[] {
  const parts: ReturnType<typeof partsIn> = [];
  for (const { path, lines, definition } of pieces) {
    if (!definition) continue;
    const last = parts.at(-1);
    if (last?.path === path && last.to + 1 === definition.from) last.to += lines;
    else parts.push({ path, from: definition.from, to: definition.from + lines - 1 });
  }
  return parts;
}

/** Named for its longest file, which no other area has, or none with the same lines. */
function nameOf(pieces: Piece[]): string {
  const whole = pieces.filter(({ definition }) => !definition);
  const names = [
    ...partsIn(pieces).map(({ path, from, to }) => `${path} (lines ${from}-${to})`),
    ...whole.toSorted((a, b) => b.lines - a.lines).map(({ path }) => path),
  ];
  return `${clip(names[0] ?? '', 300)}${names.length > 1 ? ` and ${names.length - 1} more` : ''}`;
}

/** Divides the source, given in the order of its paths. There is always at least one area. */
export function divide(pieces: Piece[], tests: string[]): Area[] {
  const groups = groupsUnder(pieces, 0);
  if (groups.length <= 1)
    return [{ name: 'the whole repo', pieces, tests: tests.slice(0, MOST_TESTS) }];

  const testsOf = testsBySource(sourcesIn(pieces), tests);
  return groups.map(({ pieces: own }) => ({
    name: nameOf(own),
    pieces: own,
    tests: sourcesIn(own)
      .flatMap((path) => testsOf.get(path) ?? [])
      .slice(0, MOST_TESTS),
  }));
}
