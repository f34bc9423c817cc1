import { join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { commitIfChanged } from './commits.js';
import { withScratch } from './folders.js';
import { gitIn, nulSeparated } from './git.js';
import { fileAt } from './read.js';

/** A commit on `onto` in which these paths are plain files with these texts. */
export async function withTexts(
  project: Project,
  onto: string,
  texts: Record<string, string>,
): Promise<string> {
  const entries: string[] = [];
  for (const [path, input] of Object.entries(texts)) {
    if (input === (await fileAt(project, onto, path))) continue;
    const blob = await gitIn(project).line(['hash-object', '-w', '--stdin'], { input });
    entries.push(`100644 ${blob}\t${path}`);
  }
  if (entries.length === 0) return onto;

  return withScratch(project, async (folder) => {
    const git = gitIn(project, undefined, { env: { GIT_INDEX_FILE: join(folder, 'index') } });
    await git.run(['read-tree', onto]);
    await git.run(['update-index', '-z', '--index-info'], { input: nulSeparated(entries) });
    return commitIfChanged(project, await git.line(['write-tree']), onto, 'Overlay');
  });
}
