import { join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { commitIfChanged } from './commits.js';
import { withScratch } from './folders.js';
import { gitIn, nulSeparated } from './git.js';

/** A commit on `onto` in which one of its files has this text, and the mode that it had. */
export function withFile(
  project: Project,
  onto: string,
  path: string,
  text: string,
): Promise<string> {
  return withScratch(project, async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, 'index'), GIT_LITERAL_PATHSPECS: '1' };
    const git = gitIn(project, undefined, { env });
    const [mode] = (await git.line(['ls-tree', onto, '--', path])).split(' ');
    const blob = await git.line(['hash-object', '-w', '--stdin'], { input: text });
    await git.run(['read-tree', onto]);
    await git.run(['update-index', '-z', '--index-info'], {
      input: nulSeparated([`${mode} ${blob}\t${path}`]),
    });
    return commitIfChanged(project, await git.line(['write-tree']), onto, 'Overlay');
  });
}
