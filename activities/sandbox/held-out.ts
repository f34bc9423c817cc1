import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { parse } from 'shell-quote';
import { orElse } from '../../rules/or-else.js';
import type { Project } from '../../schemas/project.js';
import { realPath } from '../../system/paths.js';
import type { Environment } from '../process/environment.js';
import { allow, type Rule } from './rules.js';

/** Installed packages, which are no part of an evaluator though they may lie in its folder. */
export function isInstallation(path: string): boolean {
  const markers = ['pyvenv.cfg', 'conda-meta'];
  return (
    basename(path) === 'node_modules' || markers.some((marker) => existsSync(join(path, marker)))
  );
}

function pointedAt(file: string, prefix = ''): string[] {
  const text = orElse(() => readFileSync(file, 'utf8'), null);
  return text === null ? [] : [resolve(dirname(file), text.trim().slice(prefix.length))];
}

/** The history of any repo around a folder holds the folder's files too. */
function gitFoldersAround(folder: string): string[] {
  const dotGit = join(folder, '.git');
  const linked = pointedAt(dotGit, 'gitdir: ');
  const common = linked.flatMap((gitDir) => pointedAt(join(gitDir, 'commondir')));
  const outer = dirname(folder) === folder ? [] : gitFoldersAround(dirname(folder));
  return [dotGit, ...linked, ...common, ...outer].filter((path) => existsSync(path));
}

function installationsIn(root: string, env: Environment): string[] {
  const entries = existsSync(root) ? readdirSync(root).map((name) => join(root, name)) : [];
  const prefixes = (env.PATH ?? '').split(delimiter).filter(isAbsolute).map(dirname).map(realPath);
  const inside = prefixes.filter((path) => path.startsWith(`${root}/`));
  return [...entries, ...inside].filter(isInstallation);
}

/** Makes a path readable even if it is a link. `allow` alone would expose only the link's target. */
function readableWithLink(path: string): Rule[] {
  const entry = join(realPath(dirname(path)), basename(path));
  return [{ path: entry, access: 'read' }, ...allow('read', [path])];
}

export function heldOutRules({ target }: Project, env: Environment): Rule[] {
  const root = realPath(target.root);
  return [
    ...allow('hidden', [root, ...gitFoldersAround(root)]),
    ...installationsIn(root, env).flatMap(readableWithLink),
  ];
}

/** Lets through the files in a held-out folder that a coder's own command names by full path. */
export function filesNamedBy({ target }: Project, command: string, env: Environment): Rule[] {
  const root = realPath(target.root);
  return parse(command, env)
    .flatMap((word) => (typeof word === 'string' ? [word.replace(/^[\w-]+=/, '')] : []))
    .map((word) => word.replace(/^~(?=\/)/, env.HOME ?? '~'))
    .filter((path) => isAbsolute(path) && existsSync(path) && statSync(path).isFile())
    .flatMap(readableWithLink)
    .filter(({ path }) => path.startsWith(`${root}/`));
}
