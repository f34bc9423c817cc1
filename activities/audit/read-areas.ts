import { join } from 'node:path';
import { definitionsIn } from '../../rules/areas/definitions.js';
import { divide, MOST_LINES } from '../../rules/areas/divide.js';
import { isCode, isTest, isVendoredOrGenerated } from '../../rules/areas/paths.js';
import { forbiddenAmong } from '../../rules/gate/forbidden.js';
import { isUnder } from '../../rules/gate/outcomes.js';
import type { Area, Piece } from '../../schemas/improve/areas.js';
import type { Project } from '../../schemas/project.js';
import { statePaths } from '../../state/paths.js';
import { readDisposable, writeAtomically } from '../../system/files.js';
import { sha256 } from '../../system/sha256.js';
import { withScratch } from '../git/folders.js';
import { gitIn, nulSeparated } from '../git/git.js';
import { asLines } from '../git/import.js';

const BATCH_BYTES = 2 ** 20;
/** Nobody wrote a file that is larger, or whose lines are longer on average. */
const MOST_BYTES = 4 * 2 ** 20;
const MOST_BYTES_A_LINE = 200;
const SAYS_GENERATED =
  /@generated|\bgenerated\b.*\bdo not (edit|modify)|^\W*this (file|code) (is|was|has been) (\w+[- ]?)?generated|^\s*(#|\/\/|\/\*+|--)\s*(auto(matically)?[- ]?generated|generated (by|from))/im;

interface Blob {
  path: string;
  id: string;
  size: number;
}

/** The files that `.gitattributes` marks as GitHub's Linguist does. */
function markedAsNotOwn(project: Project, commit: string, paths: string[]): Promise<Set<string>> {
  return withScratch(project, async (folder) => {
    const git = gitIn(project, undefined, { env: { GIT_INDEX_FILE: join(folder, 'index') } });
    await git.run(['read-tree', commit]);
    const args = ['check-attr', '--cached', '-z', '--stdin'];
    const fields = await git.list([...args, 'linguist-generated', 'linguist-vendored'], {
      input: nulSeparated(paths),
    });
    const isMarked = (at: number): boolean => ['set', 'true'].includes(fields[at + 2] ?? '');
    return new Set(fields.filter((_, at) => at % 3 === 0 && isMarked(at)));
  });
}

/** The package's own code, as far as paths and attributes tell. Links and submodules are left out. */
async function codeFiles(project: Project, commit: string): Promise<Blob[]> {
  const { subfolder } = project.target;
  const entries = await gitIn(project).list(['ls-tree', '-r', '-l', '-z', commit]);
  const blobs = entries.flatMap((entry): Blob[] => {
    const [, id = '', size, path = ''] = /^100\d+ blob (\w+) +(\d+)\t(.*)/s.exec(entry) ?? [];
    const isOwn = isUnder(path, subfolder) && !isVendoredOrGenerated(path.slice(subfolder.length));
    return isCode(path) && isOwn && Number(size) <= MOST_BYTES
      ? [{ path, id, size: Number(size) }]
      : [];
  });

  const paths = blobs.map(({ path }) => path);
  const hasAttributes = entries.some((entry) => entry.endsWith('.gitattributes'));
  const leftOut = new Set([
    ...(hasAttributes ? await markedAsNotOwn(project, commit, paths) : []),
    ...forbiddenAmong(paths, project.settings.forbidden_paths, subfolder),
  ]);
  return blobs.filter(({ path }) => !leftOut.has(path));
}

function piecesOf({ path, id, size }: Blob, text: string): Piece[] {
  const lines = text.trimEnd().split('\n');
  const isGenerated =
    SAYS_GENERATED.test(lines.slice(0, 10).join('\n').slice(0, 1000)) ||
    size > Math.max(5000, lines.length * MOST_BYTES_A_LINE);
  if (isGenerated || text.trim() === '') return [];
  if (lines.length <= MOST_LINES) return [{ path, lines: lines.length, form: id.slice(0, 16) }];

  return definitionsIn(lines, MOST_LINES).map(({ name, from, lines: own }) => ({
    path,
    lines: own.length,
    form: sha256(own.join('\n').trim()).slice(0, 16),
    definition: { name, from },
  }));
}

/** Reads a megabyte at a time, so that memory does not grow with the repo's text. */
async function readPieces(project: Project, blobs: Blob[]): Promise<Piece[]> {
  const pieces: Piece[] = [];
  for (let next = 0; next < blobs.length; ) {
    const start = next;
    for (let bytes = 0; next < blobs.length && bytes < BATCH_BYTES; next++) {
      bytes += blobs[next]?.size ?? 0;
    }
    const batch = blobs.slice(start, next);
    // In latin1 a character is a byte, so git's sizes are offsets.
    const output = await gitIn(project).run(['cat-file', '--batch'], {
      input: asLines(batch.map(({ id }) => id)),
      encoding: 'latin1',
    });
    let offset = 0;
    for (const blob of batch) {
      offset = output.indexOf('\n', offset) + 1;
      pieces.push(...piecesOf(blob, output.slice(offset, offset + blob.size)));
      offset += blob.size + 1;
    }
  }
  return pieces;
}

/** The areas of a commit. Those of the last one asked for are cached. */
export async function readAreas(project: Project, commit: string): Promise<Area[]> {
  const file = join(statePaths(project.stateDir).cache, 'gate', 'areas');
  const cached = await readDisposable<{ commit: string; areas: Area[] }>(file);
  if (cached?.commit === commit) return cached.areas;

  const blobs = await codeFiles(project, commit);
  const isTestFile = ({ path }: Blob): boolean =>
    isTest(path.slice(project.target.subfolder.length));
  const sources = blobs.filter((blob) => !isTestFile(blob));
  const tests = blobs.filter((blob) => isTestFile(blob) && blob.size > 0).map(({ path }) => path);
  const areas = divide(await readPieces(project, sources), tests);
  await writeAtomically(file, JSON.stringify({ commit, areas }), 'lazily');
  return areas;
}
