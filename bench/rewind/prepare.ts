import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../gate-oracle.js';

/** Makes a repo that holds `commit` and its ancestors, and nothing that leads to a later one. */
export function copyHistory(clone: string, commit: string, folder: string): void {
  const head = git(clone, 'rev-parse', '--verify', `${commit}^{commit}`);
  mkdirSync(folder);
  git(folder, 'init', '--quiet', '--initial-branch=main');
  // A fetch sends only what the commit reaches. A local clone would copy every object.
  git(folder, 'fetch', '--quiet', '--no-tags', '--no-write-fetch-head', clone, head);
  git(folder, 'reset', '--quiet', '--hard', head);
  rmSync(join(folder, '.git', 'logs'), { recursive: true, force: true });
}

/** The environment has no system packages, so the project's only copy in it is the checkout. */
export function install(folder: string, packages: string[]): void {
  const options = { cwd: folder, stdio: 'inherit' } as const;
  execFileSync('python3', ['-m', 'venv', '.venv'], options);
  writeFileSync(join(folder, '.venv', '.gitignore'), '*\n');
  const pip = join(folder, '.venv', 'bin', 'pip');
  execFileSync(pip, ['install', '--quiet', '--editable', '.', ...packages], options);
}
