// Each checkout keeps its own `target`. Cargo goes by the times of files, and git writes anew only those
// that differ, so the builds are incremental; one folder for two checkouts would give stale ones.
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import type { Outcomes } from '../../../../rules/gate/outcomes.js';
import { entryAt, readOrEmpty } from '../../../../system/files.js';
import { isWithin } from '../../../../system/paths.js';
import { removeTree } from '../../../git/folders.js';
import type { Environment } from '../../../process/environment.js';
import { BUILT_MARKER } from '../../syntax/rust/probing.js';
import type { TestCheckout } from '../runner.js';
import type { Workspace } from './workspace.js';

const targetOf = ({ cwd }: TestCheckout): string => join(cwd, 'target');

export function buildVariables(checkout: TestCheckout): Environment {
  return { CARGO_TARGET_DIR: targetOf(checkout), CARGO_BUILD_BUILD_DIR: targetOf(checkout) };
}

/** Tests can write in the checkout, and what they leave there must not lead cih out of it. */
async function copyPlainFile(from: string, to: string): Promise<void> {
  if (!(await entryAt(from))?.isFile()) return;
  await rm(to, { force: true });
  await copyFile(from, to);
}

/**
 * Where git has no Cargo.lock, every run starts from the user's or else from the first that cargo wrote.
 * So both sides get the same versions, and the registry is not asked each time.
 */
export async function withBuildFolder<T>(
  checkout: TestCheckout,
  { root }: Workspace,
  work: () => Promise<T>,
): Promise<T> {
  const target = targetOf(checkout);
  if (!(await entryAt(target))?.isDirectory()) await removeTree(target);
  await mkdir(target, { recursive: true });
  await writeFile(join(target, '.gitignore'), '*\n', { flag: 'wx' }).catch(() => {});
  await removeTree(join(target, 'tmp'));
  await mkdir(join(target, 'tmp'));

  const [lock, kept] = [join(root, 'Cargo.lock'), join(target, 'first-Cargo.lock')];
  const users = join(checkout.project.target.root, relative(checkout.root, lock));
  if (!isWithin(root, checkout.root) || (await entryAt(lock))) return work();
  await copyPlainFile(existsSync(kept) ? kept : users, lock);
  const result = await work();
  if (!existsSync(kept)) await copyPlainFile(lock, kept);
  return result;
}

/** What the compiler's lists of inputs say, for all that it has built since then. */
async function inputsSince(folders: Set<string>, since: number): Promise<string> {
  const texts: string[] = [];
  for (const folder of new Set([...folders].flatMap((one) => [one, join(one, 'deps')]))) {
    for (const name of await readdir(folder).catch(() => [])) {
      const path = join(folder, name);
      const isNew = name.endsWith('.d') && (await stat(path)).mtimeMs >= since;
      if (isNew) texts.push(await readFile(path, 'utf8'));
    }
  }
  return texts.join('\n');
}

/** What a condition, a feature or the choice of targets kept from the compiler is unwatched, not untested. */
export async function withoutUnbuilt<T extends Outcomes>(
  run: T,
  { workspace, folders, since }: { workspace: Workspace; folders: Set<string>; since: number },
  { root }: TestCheckout,
): Promise<T> {
  const packageOf = (path: string): string =>
    path === root || existsSync(join(path, 'Cargo.toml')) ? path : packageOf(dirname(path));
  const built = new Set((await inputsSince(folders, since)).match(BUILT_MARKER));
  const [coverage, unwatched] = [{ ...run.coverage }, [...(run.unwatched ?? [])]];

  for (const path of Object.keys(run.statements ?? {})) {
    // Another suite speaks for the files of its own packages.
    if (!workspace.folders.includes(packageOf(join(root, path)))) continue;
    for (const [marker, from, to] of readOrEmpty(join(root, path)).matchAll(BUILT_MARKER)) {
      if (built.has(marker)) continue;
      const [first, last] = [Number(from), Number(to)];
      unwatched.push({ path, lines: [first, last], why: 'not-built' });
      // A declaration counts as run without reporting.
      const kept = Object.entries(coverage[path] ?? {}).filter(
        ([line, ids]) => ids.length > 0 || Number(line) < first || Number(line) > last,
      );
      coverage[path] = Object.fromEntries(kept);
    }
  }
  return { ...run, coverage, unwatched };
}
