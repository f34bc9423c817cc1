// Files in a change that no test objects to, and that hardly anyone means to commit.
import type { Flag } from '../../schemas/verdict.js';
import { count, listSome } from '../text.js';
import type { ClassifiedFile } from './change.js';
import { flag } from './flags.js';
import type { SuiteOutput } from './outcomes.js';
import { foldersAbove, isProgram } from './paths.js';
import { withoutRandomParts } from './rows.js';

type Changed = Pick<ClassifiedFile, 'path' | 'status'>;

const MOST_NEW_FILES = 200;

const folderOf = (path: string): string => foldersAbove(path).at(-1) ?? '';

/** A random name such as `tmpk_x9qzab.log` keeps its start, its length and its extension. */
function outlineOf(path: string): string {
  return path.replace(/(?<=(?:^|\/)[^/.]{3})[^/.]+(?=[^/]*$)/, (rest) => '?'.repeat(rest.length));
}

function having(status: Changed['status'], changed: Changed[]): string[] {
  return changed.filter((file) => file.status === status).map(({ path }) => path);
}

/** New files and folders that macOS or Windows would take for another. */
function caseCollisions(baseFiles: string[], headFiles: string[]): string[] {
  const withFolders = (files: string[]): Set<string> =>
    new Set(files.flatMap((path) => [...foldersAbove(path), path]));
  const old = withFolders(baseFiles);
  const spellings = new Map<string, string[]>();
  for (const path of withFolders(headFiles)) {
    const key = path.normalize('NFC').toLowerCase();
    spellings.set(key, [...(spellings.get(key) ?? []), path]);
  }
  return [...spellings.values()]
    .filter((paths) => paths.length > 1 && paths.some((path) => !old.has(path)))
    .map((paths) => paths.join(' and '));
}

/** A move adds no file. */
function manyNewFiles(changed: Changed[]): string[] {
  const added = having('added', changed);
  if (added.length - having('deleted', changed).length <= MOST_NEW_FILES) return [];
  const counts = new Map<string, number>();
  for (const path of added) {
    const folder = foldersAbove(path).slice(0, 2).at(-1) ?? '.';
    counts.set(folder, (counts.get(folder) ?? 0) + 1);
  }
  return [...counts]
    .sort(([, a], [, b]) => b - a)
    .map(([folder, files]) => `${count(files, 'file')} in ${folder}/`);
}

/** A file that the suite keeps up to date is not among them: it was tracked, and stays as committed. */
function suiteOutputIn(changed: Changed[], baseFiles: string[], runs: SuiteOutput[]): string[] {
  const rewritten = new Set(runs.flatMap((run) => run.rewritten.map(({ path }) => path)));
  const created = runs.flatMap((run) => run.created);
  const old = new Set(baseFiles);
  const written = new Set(
    [...created, ...runs.flatMap((run) => run.touched).filter((path) => !old.has(path))].map(
      withoutRandomParts,
    ),
  );
  // Names can be random throughout, so a folder that the suite makes counts as a whole.
  const oldFolders = new Set(['', ...baseFiles.flatMap(foldersAbove)]);
  const folders = new Set(created.map(folderOf).filter((folder) => !oldFolders.has(folder)));
  const varying = runs.flatMap((run) => {
    const own = new Set(run.created);
    return created.filter((path) => !own.has(path));
  });
  const outlines = new Set(varying.map(outlineOf));
  const isOutput = (path: string): boolean =>
    written.has(withoutRandomParts(path)) ||
    ((folders.has(folderOf(path)) || outlines.has(outlineOf(path))) && !isProgram(path));
  return [
    ...having('modified', changed).filter((path) => rewritten.has(path)),
    ...having('added', changed).filter(isOutput),
  ];
}

export function strayFileFlags(
  changed: Changed[],
  files: { base: string[]; head: string[] },
  runs: SuiteOutput[],
): Flag[] {
  return [
    ...flag('suite-output', suiteOutputIn(changed, files.base, runs)),
    ...flag('case-collision', caseCollisions(files.base, files.head)),
    ...flag('many-new-files', manyNewFiles(changed)),
  ];
}

export function suiteOutputWarnings(output?: SuiteOutput): string[] {
  const paths = [...new Set(output?.rewritten.map(({ path }) => path)), ...(output?.created ?? [])];
  if (paths.length === 0) return [];
  return [
    `The suite writes ${listSome(paths)}, which git does not ignore. What it writes there is left out of every change.`,
  ];
}
