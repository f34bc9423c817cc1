import { join } from 'node:path';
import { foldersAbove } from '../../rules/gate/paths.js';
import { count } from '../../rules/text.js';
import { codeOf } from '../../schemas/errors.js';
import type { ApplyResult } from '../../schemas/ticket/results.js';
import { withStateLock } from '../../state/lock.js';
import { entryAt, readStored, store } from '../../system/files.js';
import { sha256 } from '../../system/sha256.js';
import { syncPath } from '../../system/sync.js';
import { oneLine } from '../../system/text.js';
import { removeTree, under } from '../git/folders.js';
import { decoded } from '../git/git.js';
import { changesBetween, type RawChange } from '../git/read.js';
import type { Scope } from '../process/scope.js';
import { entryOf, UserCheckout } from './apply-checkout.js';
import { planSteps } from './apply-plan.js';
import {
  type ApplyStep,
  type BlockedPath,
  blockedPaths,
  copyEntry,
  copyPath,
  move,
  type StepSide,
  WriteFailed,
  withStagingFolder,
} from './apply-write.js';
import type { TicketChange } from './change.js';

/** Stored before the first write. The checkout itself shows which steps are done. */
type ApplyRecord = { state: 'writing'; steps: ApplyStep[] } | { state: 'applied' };

const MOST_NAMED = 200;
const NOT_ALLOWED = ['EACCES', 'EPERM', 'EROFS', 'ENAMETOOLONG'];

function conflict(root: string, blocked: BlockedPath[]): ApplyResult {
  const causes = new Map(blocked.map(({ path, why }) => [decoded(path), why]));
  const lines = [...causes].map(([path, why]) => `  ${oneLine(path, 500)} ${why}`);
  const more = lines.length - MOST_NAMED;
  const reason = [
    `The change was not written to ${root}, because of ${count(causes.size, 'path')} there:`,
    ...lines.slice(0, MOST_NAMED),
    ...(more > 0 ? [`  and ${more} more`] : []),
    'Put such work aside and approve again, or commit it and reject, to have the change made on top of it.',
  ];
  return { kind: 'conflict', paths: [...causes.keys()], reason: reason.join('\n') };
}

/** Writes the remaining steps. If a path is blocked, restores the files that were written. */
function applyOrRollBack(
  root: string,
  steps: ApplyStep[],
  folder: string,
  staging: string,
): BlockedPath[] {
  const checkout = new UserCheckout(root, steps);
  const changing = steps.filter(({ before, after }) => before !== after);
  const stage = (some: ApplyStep[], side: StepSide): void => {
    for (const step of some.filter((each) => each[side])) {
      copyEntry(copyPath(folder, step, side), copyPath(staging, step, side));
    }
  };

  stage(changing, 'after');
  const hashes = new Map(steps.map((step) => [step, checkout.hashAt(step.path)]));
  const blocked = steps.flatMap((step) => [
    ...([step.before, step.after].includes(hashes.get(step) ?? null)
      ? []
      : [{ path: step.path, why: 'was changed while cih was writing, and is left as it is' }]),
    ...blockedPaths(checkout, step.path, step.after),
  ]);

  try {
    const pending = changing.filter((step) => hashes.get(step) === step.before);
    if (blocked.length === 0) move(checkout, { steps, pending }, 'after', staging);
  } catch (error) {
    if (!(error instanceof WriteFailed)) throw error;
    blocked.push({ path: error.path, why: error.message });
  }
  if (blocked.length === 0) return [];

  // A file cannot come back where the user's work now needs a folder, or the other way round.
  const written = changing.filter((step) => checkout.hashAt(step.path) === step.after);
  const undone = new UserCheckout(root, written);
  const pending = written.filter(({ path, before }) => undone.blockers(path, before).length === 0);
  stage(pending, 'before');
  move(checkout, { steps, pending }, 'before', staging);
  return blocked;
}

/** The files were synced before they were moved in. Their new names must survive a power cut too. */
async function syncFolders(root: string, steps: ApplyStep[]): Promise<void> {
  for (const folder of new Set(['', ...steps.flatMap(({ path }) => foldersAbove(path))])) {
    if (entryOf(under(root, folder))?.isDirectory()) await syncPath(under(root, folder));
  }
}

async function write(
  { project, base, commit }: TicketChange,
  changes: RawChange[],
  scope: Scope,
): Promise<BlockedPath[]> {
  const { root } = project.target;
  const key = sha256(`${base} ${commit}`).slice(0, 16);
  const folder = join(project.stateDir, 'applying', key);
  const file = `${folder}.json`;

  let record = await readStored<ApplyRecord>(file);
  if (record?.state !== 'writing') await removeTree(folder);
  if (record?.state === 'applied') return [];
  if (!(await entryAt(join(root, '.git')))) return [{ path: '.git', why: 'is gone' }];

  if (!record) {
    const plan = await planSteps(project, { commit, changes }, folder).catch((error) => {
      const path = String(error?.path);
      if (!NOT_ALLOWED.includes(codeOf(error) ?? '') || !path.startsWith(`${root}/`)) throw error;
      const inside = Buffer.from(path.slice(root.length + 1)).toString('latin1');
      return { blocked: [{ path: inside, why: `could not be read (${codeOf(error)})` }] };
    });
    if ('blocked' in plan) return plan.blocked;
    scope.signal.throwIfAborted();
    record = { state: 'writing', steps: plan.steps };
    await store(file, record);
  }

  const { steps } = record;
  const blocked = withStagingFolder(folder, root, (staging) =>
    applyOrRollBack(root, steps, folder, staging),
  );
  await syncFolders(root, steps);
  await (blocked.length === 0 ? store(file, { state: 'applied' }) : removeTree(file));
  await removeTree(folder);
  return blocked;
}

/**
 * Writes the difference between two commits of the private clone into the user's checkout: all of it
 * or none, and never to the index. A repeat finishes or undoes what a killed call began.
 */
export async function applyChange(input: TicketChange, scope: Scope): Promise<ApplyResult> {
  const { project, base, commit } = input;
  const changes = await changesBetween(project, base, commit, String);
  const writeAll = (): Promise<BlockedPath[]> => write(input, changes, scope);
  const blocked = await withStateLock(project.stateDir, 'git-apply', writeAll, scope.signal);
  if (blocked.length > 0) return conflict(project.target.root, blocked);

  const files = changes.map(({ path, status, mode }) => ({ path: decoded(path), status, mode }));
  return { kind: 'applied', files };
}
