import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { readIfPresent, syncNames, writeAtomically } from '../../system/files.js';
import type { Scope } from '../process/scope.js';
import { inClone } from './folders.js';
import { gitIn } from './git.js';

export function linesOf(text: string | null): string[] {
  return (text ?? '').split('\n').filter(Boolean);
}

export function asLines(entries: string[]): string {
  return entries.map((entry) => `${entry}\n`).join('');
}

/** The commits at which a shallow repo's history ends. */
export async function shallowRoots(gitDir: string): Promise<string[]> {
  return linesOf(await readIfPresent(join(gitDir, 'shallow')));
}

export async function setShallowRoots(clone: string, roots: string[]): Promise<void> {
  const file = join(clone, 'shallow');
  if (roots.length > 0) return writeAtomically(file, asLines([...new Set(roots)]));
  // Git takes even an empty file to mean a shallow repo.
  await rm(file, { force: true });
  await syncNames(file);
}

/**
 * Copies what `revs` reach from a git folder into the clone, packing straight from its objects.
 * A fetch would run git in the user's repo, and fails on a partial clone.
 */
export async function importObjects(
  project: Project,
  gitDir: string,
  revs: string[],
  { signal }: Partial<Scope> = {},
): Promise<void> {
  const clone = inClone(project);
  const theirs = await shallowRoots(gitDir);
  if (theirs.length > 0) await setShallowRoots(clone, [...(await shallowRoots(clone)), ...theirs]);

  const quoted = `"${join(gitDir, 'objects').replace(/["\\]/g, '\\$&')}"`;
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted };
  const git = gitIn(project, undefined, { env, signal });
  const pack = ['pack-objects', '--quiet', '--delta-base-offset', '--window=0', '--non-empty'];
  const into = join(clone, 'objects', 'pack', 'pack');
  const input = asLines(revs);

  const whole = await git.attempt([...pack, '--revs', into], { input });
  if (whole.exitCode === 0) return;

  const list = ['rev-list', '--objects', '--no-object-names', '--missing=allow-any', '--stdin'];
  await git.run([...pack, into], { input: await git.run(list, { input }) });
}
