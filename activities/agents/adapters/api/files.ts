import { constants, lstatSync } from 'node:fs';
import { lstat, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, relative, resolve, sep } from 'node:path';
import { entryAt } from '../../../../system/files.js';
import { realPath } from '../../../../system/paths.js';
import type { AgentRequest } from '../../adapter.js';

// These run in the worker itself, outside any sandbox, so `locate` is their only guard.

type WorkspacePaths = AgentRequest['workspace'];

const LARGEST_FILE = 8 * 1024 * 1024;
const { O_CREAT, O_NOFOLLOW, O_TRUNC, O_WRONLY } = constants;

/** The real path of a name, which must lie in the workspace once its links are followed. */
export function locate({ root, cwd }: WorkspacePaths, name: string): string {
  const path = realPath(resolve(cwd, name));
  const steps = relative(realPath(root), path).split(sep);
  if (steps[0] === '..') throw new Error(`${name} lies outside the workspace`);
  if (steps.some((step) => step.toLowerCase() === '.git')) throw new Error(`${name} is git's own`);

  // `realPath` leaves a link in place if it cannot follow it, as one that dangles.
  for (let at = path; at.length > realPath(root).length; at = dirname(at)) {
    const entry = lstatSync(at, { throwIfNoEntry: false });
    if (entry?.isSymbolicLink()) throw new Error(`${name} is a link that cannot be followed`);
  }
  return path;
}

async function textAt(path: string): Promise<string> {
  const entry = await lstat(path);
  if (!entry.isFile()) throw new Error('that is not a plain file');
  if (entry.size > LARGEST_FILE) throw new Error('that file is too large; search it instead');

  const bytes = await readFile(path);
  const text = bytes.toString();
  // An edit would garble whatever did not decode.
  if (bytes.includes(0) || !bytes.equals(Buffer.from(text)))
    throw new Error('that is not UTF-8 text');
  return text;
}

export async function read(
  workspace: WorkspacePaths,
  name: string,
  fromLine: number,
): Promise<string> {
  const path = locate(workspace, name);
  if ((await lstat(path)).isDirectory()) {
    const entries = await readdir(path, { withFileTypes: true });
    return entries.map((entry) => entry.name + (entry.isDirectory() ? '/' : '')).join('\n');
  }
  const lines = (await textAt(path)).split('\n').map((line, index) => `${index + 1}\t${line}`);
  return lines.slice(fromLine - 1).join('\n');
}

function replacedOnce(text: string, old: string, replacement: string): string {
  // A model writes plain line ends, whatever the file has.
  const spelled = (part: string): string =>
    text.includes('\r\n') && !text.includes(old) ? part.replace(/\r?\n/g, '\r\n') : part;

  const pieces = text.split(spelled(old));
  if (pieces.length !== 2) throw new Error(`old_text occurs ${pieces.length - 1} times, not once`);
  return pieces.join(spelled(replacement));
}

export async function edit(
  workspace: WorkspacePaths,
  name: string,
  old: string,
  text: string,
): Promise<string> {
  const path = locate(workspace, name);
  const entry = await entryAt(path);
  if (entry && !entry.isFile()) throw new Error('that is not a plain file');

  const content = old === '' ? text : replacedOnce(await textAt(path), old, text);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, content, { flag: O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW });
  return 'Done.';
}
