import { Refused } from '../../rules/gate/refusals.js';
import type { BlobRef } from '../../schemas/parts.js';
import { type Project, projectOf, type RunInfo } from '../../schemas/project.js';
import type { TicketConfig } from '../../schemas/ticket/config.js';
import { putBlob } from '../../state/blobs.js';
import { validateChange, validateSize } from '../gate/change.js';
import { diffText, ensureClone, keepRef, resolveInTarget } from '../git/index.js';
import type { Scope } from '../process/scope.js';
import { stackChange } from '../run/merge.js';
import { followPackages } from './packages.js';

const MOST_FILES_NAMED = 2000;
const LARGEST_DIFF_MIB = 8;

export interface TicketChange {
  project: Project;
  base: string;
  commit: string;
}

type Inspected =
  { kind: 'fit'; files: string[]; diff: BlobRef } | { kind: 'refused'; reason: string };

/** Refuses what must never reach a checkout, as the gate does, and what no person could review. */
export async function inspectChange({ project, base, commit }: TicketChange): Promise<Inspected> {
  try {
    const changed = await validateChange(project, base, commit);
    await validateSize(project, base, commit);
    const diff = await diffText(project, base, commit);
    if (Buffer.byteLength(diff) > LARGEST_DIFF_MIB * 2 ** 20) {
      const reason = `The diff is over ${LARGEST_DIFF_MIB} MiB, which nobody can review; leave generated files out.`;
      return { kind: 'refused', reason };
    }
    const files = changed.slice(0, MOST_FILES_NAMED).map(({ path }) => path);
    return { kind: 'fit', files, diff: await putBlob(project.stateDir, diff) };
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    return { kind: 'refused', reason: `The change is refused: ${error.message}` };
  }
}

export interface Followed {
  base: string;
  draft: string;
  /** Tells the executor of the edits that did not fit on the new base. */
  conflict: string | null;
}

/** Rebases the work so far onto the commit that the user's checkout is at now, with their packages. */
export async function followCheckout(
  { run, draft }: { run: RunInfo<TicketConfig>; draft: string },
  scope: Scope,
): Promise<Followed> {
  const project = projectOf(run);
  await followPackages(project, scope);
  const base = await resolveInTarget(project, 'HEAD');
  if (base === run.base) return { base, draft, conflict: null };

  await ensureClone(project, [base], scope);
  const change = { base: run.base, head: draft };
  const at = new Date().toISOString();
  const stacked = await stackChange({ project, change, onto: base, message: 'Draft', at }, scope);
  if (stacked.kind === 'empty') return { base, draft: base, conflict: null };

  await keepRef(project, 'ticket/draft', stacked.commit);
  const conflict = stacked.kind === 'conflict' ? stacked.reason : null;
  return { base, draft: stacked.commit, conflict };
}
