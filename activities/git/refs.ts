import { rm } from 'node:fs/promises';
import type { Project } from '../../schemas/project.js';
import { withStateLock } from '../../state/lock.js';
import { listIfPresent } from '../../system/files.js';
import { inClone } from './folders.js';
import { gitIn } from './git.js';

const INTEGRATION = 'refs/heads/integration';

/** Only the holder of cih's lock writes refs, so any git lock file that it finds is stale. */
function withRef(project: Project, ref: string, work: () => Promise<unknown>): Promise<void> {
  return withStateLock(project.stateDir, 'git-refs', async () => {
    for (const name of [ref, 'HEAD']) await rm(inClone(project, `${name}.lock`), { force: true });
    await work();
  });
}

/** Keeps a commit as `refs/cih/<name>` in the clone. */
export async function keepRef(project: Project, name: string, commit: string): Promise<void> {
  if (name.includes('..')) throw new Error(`"${name}" cannot name a ref`);
  const ref = `refs/cih/${name}`;
  await withRef(project, ref, () => gitIn(project).run(['update-ref', ref, commit]));
}

/** The names kept in one folder of refs. The clone never packs them. */
export async function refsUnder(project: Project, folder: string): Promise<string[]> {
  const names = await listIfPresent(inClone(project, 'refs', 'cih', folder));
  return names.filter((name) => !name.endsWith('.lock'));
}

/**
 * Moves the clone's integration ref by compare-and-swap. It may be at `to` already, or behind `from`
 * if a stop interrupted the last move.
 */
export function advance(
  project: Project,
  { from, to }: { from: string | null; to: string },
): Promise<void> {
  const git = gitIn(project);
  return withRef(project, INTEGRATION, async () => {
    await git.run(['update-ref', INTEGRATION, to, from ?? '']).catch(async (error: unknown) => {
      const now = await git.line(['for-each-ref', '--format=%(objectname)', INTEGRATION]);
      if (now === to) return;
      if (from === null) throw error;
      const ancestry = await git.attempt(['merge-base', '--is-ancestor', now, from]);
      if (ancestry.exitCode !== 0) throw error;
      await git.run(['update-ref', INTEGRATION, to, now]);
    });
  });
}
