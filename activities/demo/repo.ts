import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { glob } from 'tinyglobby';
import { Git } from '../git/git.js';
import { stage } from '../git/stage.js';

const TOOL_CACHES = ['**/__pycache__', '**/.pytest_cache'];

/** Copies content and not modes, for the package's own files may be read-only. */
async function copyProject(project: string, into: string): Promise<void> {
  for (const path of await glob('**', { cwd: project, dot: true, ignore: TOOL_CACHES })) {
    await mkdir(dirname(join(into, path)), { recursive: true });
    await writeFile(join(into, path), await readFile(join(project, path)));
  }
}

/** Makes a repo of a bundled project, under another name first, so that one that exists is whole. */
export async function ensureDemoRepo(repo: string, project: string): Promise<void> {
  if (existsSync(repo)) return;

  const draft = `${repo}.draft`;
  await rm(draft, { recursive: true, force: true });
  await copyProject(project, draft);

  const git = new Git('private', draft, null);
  await git.run(['init', '--quiet', '--initial-branch=main']);
  await stage(git, { removed: [], written: await git.list(['ls-files', '-z', '--others']) });
  const tree = await git.line(['write-tree']);
  const commit = await git.line(['commit-tree', tree], { input: `Start ${basename(repo)}\n` });
  await git.run(['update-ref', 'HEAD', commit]);
  await rename(draft, repo);
}
