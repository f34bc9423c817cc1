import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Product } from '../../activities/agents/adapters/vendor-cli.js';
import { withLock } from '../../state/lock.js';
import { cacheHome } from '../../system/paths.js';
import { npm } from './npm.js';

const INSTALLS = join(cacheHome(), 'tests');

function folderOf({ program, testedVersion }: Product) {
  return join(INSTALLS, `${program}-${testedVersion}`);
}

export function programOf(product: Product) {
  return join(folderOf(product), 'node_modules', '.bin', product.program);
}

function install(product: Product, script?: string) {
  const folder = folderOf(product);
  const draft = `${folder}.draft`;
  for (const stale of [draft, folder]) rmSync(stale, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });

  const { npmPackage, testedVersion } = product;
  const flags = ['--prefix', draft, '--ignore-scripts', '--no-audit', '--no-fund'];
  const options = { cwd: draft, stdio: 'pipe', timeout: 240_000 } as const;
  npm(draft, 'install', ...flags, `${npmPackage}@${testedVersion}`);
  if (script) execFileSync(process.execPath, [join('node_modules', npmPackage, script)], options);
  renameSync(draft, folder);
}

/** Installs a pinned CLI for the tests alone. False if that fails, except in CI, where it throws. */
export async function installCli(product: Product, script?: string) {
  try {
    const work = async () => existsSync(programOf(product)) || install(product, script);
    await withLock(`${folderOf(product)}.lock`, work);
    return true;
  } catch (error) {
    if (process.env.CI) throw error;
    console.warn(`Skipping the tests of ${product.name}, which could not be installed: ${error}`);
    return false;
  }
}

/** A PATH on which the pinned CLI comes before any that the machine has. */
export function pathWith(product: Product) {
  if (!existsSync(programOf(product))) throw new Error(`install ${product.name} first`);
  return [join(programOf(product), '..'), process.env.PATH].join(delimiter);
}
