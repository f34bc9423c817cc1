import { rm } from 'node:fs/promises';
import type { Project } from '../../schemas/project.js';
import { inClone } from '../git/folders.js';
import { gitIn } from '../git/git.js';
import { changesBetween } from '../git/read.js';
import { redacting } from './redact.js';
import { knownSecrets, type Secret } from './secrets.js';

/** The values go in on stdin, as git's arguments are logged. */
async function filesWith(project: Project, commit: string, secrets: Secret[]): Promise<string[]> {
  const args = ['grep', '--fixed-strings', '--files-with-matches', '-z', '-f', '-', commit];
  const input = secrets.map(({ value }) => `${value}\n`).join('');
  const { exitCode, stdout, stderr } = await gitIn(project).attempt(args, { input });
  if (exitCode !== 0 && exitCode !== 1) throw new Error(`git grep failed: ${stderr}`);
  return stdout.split('\0').flatMap((entry) => (entry ? [entry.slice(commit.length + 1)] : []));
}

/**
 * Says which secrets a snapshot adds to its base, if any, and removes those files' contents from
 * the clone, which makes that snapshot unusable. A value that the base holds already is no secret.
 */
export async function discardIfLeaking(
  project: Project,
  base: string,
  snapshot: string,
): Promise<string | null> {
  const secrets = knownSecrets(project);
  if (secrets.length === 0 || snapshot === base) return null;

  const changes = await changesBetween(project, base, snapshot);
  const written = changes.filter(({ status }) => status !== 'deleted');
  const holding = async (sought: Secret[]) => {
    const paths = new Set(await filesWith(project, snapshot, sought));
    const isNamed = (path: string): boolean => sought.some(({ value }) => path.includes(value));
    return written.flatMap(({ path, after }): { path: string; blob?: string }[] => {
      if (paths.has(path)) return [{ path, blob: after }];
      return isNamed(path) ? [{ path }] : [];
    });
  };
  if ((await holding(secrets)).length === 0) return null;

  const leaks = [];
  for (const secret of secrets) {
    const files = await holding([secret]);
    if (files.length === 0 || (await filesWith(project, base, [secret])).length > 0) continue;
    leaks.push(...files.map((file) => ({ ...file, name: secret.name })));
  }
  if (leaks.length === 0) return null;

  for (const { blob } of leaks) {
    if (blob)
      await rm(inClone(project, 'objects', blob.slice(0, 2), blob.slice(2)), { force: true });
  }
  const places = new Set(leaks.map(({ path, name }) => `${path} holds the value of ${name}`));
  return redacting(secrets)([...places].join(', '));
}
