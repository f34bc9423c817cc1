import { type Git, nulSeparated } from './git.js';

/** Stages exactly these paths. Removals go first, as a file may have taken a folder's place. */
export async function stage(
  git: Git,
  { removed = [], written = [] }: { removed?: string[]; written?: string[] },
): Promise<void> {
  if (removed.length > 0) {
    await git.run(['update-index', '--force-remove', '-z', '--stdin'], {
      input: nulSeparated(removed),
    });
  }
  if (written.length > 0) {
    await git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {
      input: nulSeparated(written),
    });
  }
}
