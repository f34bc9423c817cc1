import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { copyFile, link, mkdir, rename } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Project } from '../../schemas/project.js';
import { entryAt, syncNames } from '../../system/files.js';
import { onPath } from '../../system/on-path.js';
import { syncPath } from '../../system/sync.js';
import { inClone } from './folders.js';
import { gitIn, targetGit } from './git.js';

const OID_LINE = '^oid sha256:[0-9a-f]{64}$';

export async function hasGitLfs(): Promise<boolean> {
  return (await onPath('git-lfs', process.env)) !== null;
}

/** The filter's only server is the clone itself. An object that it lacks stays a pointer. */
export function lfsConfig(clone: string): string {
  const lines = [
    ...['[filter "lfs"]', 'process = git-lfs filter-process', 'required = true'],
    ...['[lfs]', `url = "${pathToFileURL(clone)}"`, 'skipDownloadErrors = true'],
  ];
  return `${lines.join('\n')}\n`;
}

function objectIn(store: string, oid: string): string {
  return join(store, 'objects', oid.slice(0, 2), oid.slice(2, 4), oid);
}

async function userStore(project: Project, gitDir: string): Promise<string> {
  const named = await targetGit(project, gitDir).attempt(['config', '--get', 'lfs.storage']);
  return resolve(gitDir, named.stdout.trim() || 'lfs');
}

async function copyObjects(oids: string[], from: string, to: string): Promise<void> {
  for (const oid of oids) {
    const [source, copy] = [objectIn(from, oid), objectIn(to, oid)];
    if ((await entryAt(copy)) || !(await entryAt(source))) continue;
    const draft = join(to, 'tmp', randomUUID());
    await mkdir(dirname(draft), { recursive: true });
    await mkdir(dirname(copy), { recursive: true });
    // Objects never change, and a hard link takes no space yet outlives the other name.
    await link(source, draft).catch(() => copyFile(source, draft, constants.COPYFILE_FICLONE));
    await syncPath(draft);
    await rename(draft, copy);
    await syncNames(copy, to);
  }
}

export async function lfsFiles(
  project: Project,
  commit: string,
): Promise<{ path: string; oid: string }[]> {
  const git = gitIn(project);
  const attributes = [':(glob)**/.gitattributes'];
  const used = await git.attempt(['grep', '-q', 'filter=lfs', commit, '--', ...attributes]);
  if (used.exitCode !== 0) return [];

  const { stdout } = await git.attempt(['grep', '-I', '-z', '-E', OID_LINE, commit]);
  const pointers = stdout.matchAll(/\w+:([^\0]+)\0oid sha256:(\w+)\n/g);
  return [...pointers].map(([, path = '', oid = '']) => ({ path, oid }));
}

/** Copies the commit's LFS objects from the user's git folder, as far as it has them. */
export async function importLfs(project: Project, gitDir: string, commit: string): Promise<void> {
  const oids = (await lfsFiles(project, commit)).map(({ oid }) => oid);
  if (oids.length === 0) return;
  await copyObjects(oids, await userStore(project, gitDir), inClone(project, 'lfs'));
}

/** The objects that the run added on its way to a commit. */
async function addedObjects(project: Project, commit: string): Promise<string[]> {
  if (!(await entryAt(inClone(project, 'lfs', 'objects')))) return [];
  const added = await gitIn(project).run([
    ...['log', '--patch', '--text', '--format=', `-G${OID_LINE}`],
    ...[commit, '--not', '--glob=refs/cih/imported'],
  ]);
  return added.match(/(?<=^\+oid sha256:)\w+$/gm) ?? [];
}

/** A fetch carries only pointers, so the content that the run added has to follow them. */
export async function exportLfs(project: Project, gitDir: string, commit: string): Promise<void> {
  const oids = await addedObjects(project, commit);
  if (oids.length === 0) return;
  await copyObjects(oids, inClone(project, 'lfs'), await userStore(project, gitDir));
}

/** Whether the user's git folder has all the content that `exportLfs` would give it. */
export async function isLfsExported(
  project: Project,
  gitDir: string,
  commit: string,
): Promise<boolean> {
  const oids = await addedObjects(project, commit);
  if (oids.length === 0) return true;
  const store = await userStore(project, gitDir);
  return (await Promise.all(oids.map((oid) => entryAt(objectIn(store, oid))))).every(Boolean);
}

export async function holdsLfsObject(project: Project, oid: string): Promise<boolean> {
  return (await entryAt(objectIn(inClone(project, 'lfs'), oid))) !== null;
}
