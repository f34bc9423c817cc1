import { existsSync } from 'node:fs';
import { cp, rename, rm } from 'node:fs/promises';
import { basename } from 'node:path';
import { Git } from '../git/git.js';
import { stage } from '../git/stage.js';

const LITTER = ['__pycache__', '.pytest_cache'];

/** Makes a repo of a bundled project, under another name first, so that one that exists is whole. */
export async function ensureDemoRepo(repo: string, project: string): Promise<void> {
  if (existsSync(repo)) return;

  const draft = `${repo}.draft`;
  await rm(draft, { recursive: true, force: true });
  await cp(project, draft, {
    recursive: true,
    filter: (path) => !LITTER.includes(basename(path)),
  });

  const git = new Git('private', draft, null);
  await git.run(['init', '--quiet', '--initial-branch=main']);
  await stage(git, { removed: [], written: await git.list(['ls-files', '-z', '--others']) });
  const tree = await git.line(['write-tree']);
  const commit = await git.line(['commit-tree', tree], { input: `Start ${basename(repo)}\n` });
  await git.run(['update-ref', 'HEAD', commit]);
  await rename(draft, repo);
}
