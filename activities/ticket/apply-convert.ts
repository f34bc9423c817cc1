import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { writeAtomically } from '../../system/files.js';
import { gitIn, nulSeparated, pathOf, targetGit } from '../git/git.js';
import type { RawChange } from '../git/read.js';
import { commonDirOf, userRules } from '../git/target.js';

// Git converts with the user's settings but in the private clone, so nothing in their `.git` is
// written, and LFS asks no server.

/** How the user's git turns a blob into a file. */
interface Conversion {
  settings: string[];
  /** False where the executable bit on disk means nothing. */
  fileMode: boolean;
}

export async function conversionOf(project: Project, scratch: string): Promise<Conversion> {
  const get = async (key: string, type: string[] = []): Promise<string> =>
    (await targetGit(project).attempt(['config', '--get', ...type, key])).stdout.trim();
  const [autocrlf, eol, symlinks, fileMode, named, gitDir] = await Promise.all([
    get('core.autocrlf'),
    get('core.eol'),
    get('core.symlinks', ['--bool']),
    get('core.fileMode', ['--bool']),
    get('core.attributesFile', ['--path']),
    commonDirOf(project),
  ]);

  const rules = await userRules(project, named, 'attributes', join(gitDir, 'info', 'attributes'));
  const attributesFile = join(scratch, 'attributes');
  await writeAtomically(attributesFile, rules, 'lazily');

  const settings = Object.entries({ autocrlf, eol, symlinks, attributesFile })
    .filter(([, value]) => value !== '')
    .map(([key, value]) => `core.${key}=${value}`);
  return { settings, fileMode: fileMode !== 'false' };
}

/** Writes the files of a change into a new folder, as a checkout of the user's would hold them. */
export async function checkOutFiles(
  project: Project,
  { commit, changes }: { commit: string; changes: RawChange[] },
  { settings }: Conversion,
  folder: string,
): Promise<void> {
  await mkdir(folder);
  const env = { GIT_INDEX_FILE: `${folder}.index` };
  const git = gitIn(project, folder, { env, settings, encoding: 'latin1' });

  const all = await git.list(['ls-tree', '-r', '-z', commit]);
  const wanted = new Set(changes.map(({ path }) => path));
  const isNeeded = (path: string): boolean =>
    wanted.has(path) || /(^|\/)\.gitattributes$/.test(path);
  const entries = all.filter((entry) => isNeeded(pathOf(entry)));
  await git.run(['update-index', '-z', '--index-info'], { input: nulSeparated(entries) });
  await git.run(['read-tree', '--reset', '-u', await git.line(['write-tree'])]);
}

/** For each of these plain files of the checkout, the blobs that it may have been checked out from. */
export async function blobsOf(
  project: Project,
  paths: string[],
  { settings }: Conversion,
): Promise<Map<string, string[]>> {
  if (paths.length === 0) return new Map();
  const git = gitIn(project, project.target.root, { settings, encoding: 'latin1' });
  const octal = (character: string): string =>
    `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`;
  const input = paths.map((path) => `"${path.replace(/["\\\r\n]/g, octal)}"\n`).join('');

  // A file committed against its attributes, such as CRLF under `text`, matches only unconverted.
  const answers = await Promise.all(
    [[], ['--no-filters']].map(async (flags) =>
      (await git.line(['hash-object', ...flags, '--stdin-paths'], { input })).split('\n'),
    ),
  );
  return new Map(paths.map((path, index) => [path, answers.map((blobs) => blobs[index] ?? '')]));
}
