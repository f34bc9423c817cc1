import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parse } from 'yaml';
import { readOrEmpty } from '../../../../../system/files.js';
import { foldersUpFrom } from '../../../../../system/paths.js';
import { asObject, type Json, parseJson } from './entries.js';
import { LOCKS } from './locks.js';
import { manifestMatcher, PNPM_WORKSPACE } from './manifests.js';

/** Empty if the file is missing or malformed, which `readManifest` reports. */
export function dataIn(folder: string, file = 'package.json'): Json {
  try {
    const text = readOrEmpty(join(folder, file));
    return file.endsWith('.json') ? parseJson(text) : asObject(parse(text));
  } catch {
    return {};
  }
}

/** Tells the manifests of the install at `root`, its members' included. */
export function manifestsAt(root: string): (file: string) => boolean {
  const { workspaces } = dataIn(root);
  const globs =
    dataIn(root, PNPM_WORKSPACE).packages ?? asObject(workspaces).packages ?? workspaces;
  return manifestMatcher(Array.isArray(globs) ? globs.map(String) : []);
}

/** Where a package is installed from: its workspace, else the nearest folder that asks for packages. */
export function installRoot(folder: string, top: string): string {
  const folders = foldersUpFrom(folder, top);
  const isMemberOf = (root: string): boolean =>
    root !== folder && manifestsAt(root)(relative(root, join(folder, 'package.json')));
  const asksForPackages = (at: string): boolean =>
    Object.keys(dataIn(at)).some((key) => /^(devD|d)ependencies$/.test(key)) ||
    Object.keys(LOCKS).some((lock) => existsSync(join(at, lock)));
  return folders.find(isMemberOf) ?? folders.find(asksForPackages) ?? folder;
}
