import { mkdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { isCompiled, isDependencies } from '../../rules/gate/paths.js';
import type { Project } from '../../schemas/project.js';
import { statePaths } from '../../state/paths.js';
import { sha256 } from '../../system/sha256.js';
import { removeTree } from '../git/folders.js';
import { pathOf } from '../git/git.js';
import { checkout as checkOut } from '../git/index.js';
import { treeEntries } from '../git/read.js';
import type { Scope } from '../process/scope.js';
import { temporaryRoot } from '../sandbox/tmp.js';
import { temporaryFolder } from './launch.js';
import { removeLeftovers } from './leftovers.js';
import type { TestCheckout } from './runners/runner.js';
import { Slots, type SlotUse } from './slots.js';

/** The gate's worktrees are all under this name. They are reused, and last as long as the run. */
const GATE_WORKTREES = 'gate';

/** A kill from outside says nothing about the code, unless it recurs, as it does for lack of memory. */
const REPEATS_AFTER_A_KILL = 2;

export function digest(...parts: unknown[]): string {
  return sha256(JSON.stringify(parts));
}

export function gateLock(project: Project, name: string): string {
  return join(statePaths(project.stateDir).locks, 'gate', name);
}

/** What set-up installed or built goes stale with its inputs, so those pick the worktree. */
async function setupInputs(project: Project, commit: string): Promise<string> {
  if (project.settings.setup_command === null) return '';
  const entries = await treeEntries(project, commit);
  const isInput = (path: string): boolean => isDependencies(path) || isCompiled(path);
  const inputs = entries.filter((entry) => isInput(pathOf(entry)));
  return `-${digest(inputs).slice(0, 8)}`;
}

/** A commit, or one with the installs that its worktree gets in place of the user's node_modules. */
export type Source = string | { commit: string; installs: string[] };

/** Checks a commit out, with an empty scratch folder. The caller holds the lock on that name. */
export async function withTestCheckout<T>(
  { project, scope, slot }: Pick<TestCheckout, 'project' | 'scope' | 'slot'>,
  name: string,
  source: Source,
  work: (checkout: TestCheckout) => Promise<T>,
  repeats = REPEATS_AFTER_A_KILL,
): Promise<T> {
  const { commit, installs } =
    typeof source === 'string' ? { commit: source, installs: [] } : source;
  // Base and head take turns, so each set of packages keeps a worktree.
  const packages = installs.length > 0 ? `-${digest(installs).slice(0, 8)}` : '';
  const worktree = `${GATE_WORKTREES}/${name}${await setupInputs(project, commit)}${packages}`;
  const sweep = () => removeLeftovers(project, worktree);
  const { root, cwd } = await checkOut(project, worktree, commit, scope, { sweep, installs });

  // Short, since a socket's path must be; and fixed, so that what a killed run left is cleared.
  const folder = `cih-${digest(project.stateDir, name).slice(0, 12)}`;
  const scratch = join(temporaryRoot(), folder);
  await removeTree(scratch);
  await mkdir(scratch, { mode: 0o700 });
  try {
    await mkdir(temporaryFolder({ scratch }));
    const folders = { root: await realpath(root), cwd: await realpath(cwd), scratch };
    const checkout: TestCheckout = { project, scope, slot, ...folders };
    const outcome = work(checkout);
    await outcome.catch(() => {});
    if (repeats === 0 || !checkout.killedFromOutside) return await outcome;
  } finally {
    await removeTree(scratch);
  }
  return withTestCheckout({ project, scope, slot }, name, source, work, repeats - 1);
}

/** Waits for a slot, and works in that slot's own checkout of the commit. */
export function withSlotCheckout<T>(
  project: Project,
  scope: Scope,
  source: Source,
  work: (checkout: TestCheckout) => Promise<T>,
  use?: SlotUse,
): Promise<T> {
  const inSlot = (slot: number): Promise<T> =>
    withTestCheckout({ project, scope, slot }, `slot-${slot}`, source, work);
  return new Slots(project, scope).withOne(inSlot, use);
}
