import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { readIfPresent } from '../../../../system/files.js';
import { foldersUpFrom } from '../../../../system/paths.js';
import type { TestCheckout } from '../runner.js';
import { type Manifest, manifestFrom } from './script.js';

/** Where Node looks for a folder's packages, nearest first. */
function moduleFolders(folder: string, { root }: TestCheckout): string[] {
  return foldersUpFrom(folder, root).map((at) => join(at, 'node_modules'));
}

export function installedFrom(folder: string, name: string, at: TestCheckout): string | undefined {
  const places = moduleFolders(folder, at).map((modules) => join(modules, name));
  return places.find((path) => existsSync(path));
}

/** The PATH that a package's scripts have. */
export function pathFrom(folder: string, at: TestCheckout): string {
  const bins = moduleFolders(folder, at).map((modules) => join(modules, '.bin'));
  return [...bins, process.env.PATH].join(delimiter);
}

export async function manifestIn(folder: string): Promise<Manifest> {
  return manifestFrom(await readIfPresent(join(folder, 'package.json')));
}
