import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { AgentCall, CallResult } from '../../schemas/call.js';
import { Damaged, isDiskFull, messageOf } from '../../schemas/errors.js';
import { projectOf } from '../../schemas/project.js';
import { currentCutoff } from '../cutoff.js';
import { suiteOverview } from '../gate/overview.js';
import { GitTimedOut } from '../git/failures.js';
import { keepRef } from '../git/index.js';
import { fileSizes } from '../git/read.js';
import { sharedCheckout } from '../git/throwaway.js';
import { worktreeNamed } from '../git/worktree.js';
import { mayBeIncomplete } from '../git/worktree-owner.js';
import { agentOf, jobFor } from '../jobs.js';
import type { Scope } from '../process/scope.js';
import { sandboxFor } from '../sandbox/available.js';
import type { AgentRequest } from './adapter.js';
import { commitEdits } from './edits.js';

export function writes(call: AgentCall): boolean {
  return call.role === jobFor(call.run.config).writer;
}

/** A role whose edits are thrown away is trusted with a shell only where cih confines it. */
async function getsShell(call: AgentCall): Promise<boolean> {
  if (writes(call)) return true;
  const { agent, sandbox } = agentOf(call).settings;
  if (!jobFor(call.run.config).shellRoles?.includes(call.role) || agent === 'external')
    return false;
  return (await sandboxFor(sandbox)).kind !== 'none';
}

export async function openWorkspace(
  call: AgentCall,
  scope: Scope,
): Promise<AgentRequest['workspace']> {
  const project = projectOf(call.run);
  const { name, base, start } = call.workspace;
  const writable = await getsShell(call);
  const throwaway = writable && !writes(call);
  const suite = call.run.testCommand ? await suiteOverview(project, base, scope) : null;
  const wanted = { name, commit: start, throwaway, installs: suite?.installs };
  const { root, cwd } = await sharedCheckout(project, wanted, scope);

  // A soft reset of the agent's throwaway `.git`, so that the work so far shows in `git diff HEAD`.
  if (writes(call) && start !== base) await writeFile(join(root, '.git', 'HEAD'), `${base}\n`);
  return { root, cwd, writable };
}

/** Commits what the agent left, and keeps it on a ref. A reader's edits are ignored. */
export async function keepEdits(
  call: AgentCall,
): Promise<{ commit: string; refusal?: string } | { problem: string }> {
  const project = projectOf(call.run);
  const { base, start } = call.workspace;
  if (!writes(call)) return { commit: start };

  try {
    const { commit, leftOut, leak } = await commitEdits(project, call.workspace);
    if (leak) {
      const refusal = `${leak}. No secret may be committed, so your edits were discarded; make them again without it`;
      return { commit: start, refusal };
    }
    if (commit !== base) await keepRef(project, `calls/${call.key}`, commit);

    const { config } = call.run;
    const job = jobFor(config);
    const refusal = job.whyOversized(leftOut, config);
    if (!refusal) return { commit };
    // An executor continues from the rest of its edits. Part of a candidate is not worth judging.
    return { commit: job.writesCandidates ? start : commit, refusal };
  } catch (error) {
    currentCutoff()?.throwIfAborted();
    if (isDiskFull(error) || error instanceof Damaged || error instanceof GitTimedOut) throw error;
    // An agent can break its worktree, and its cost must be reported all the same.
    return { problem: `the ${call.role}'s edits could not be committed: ${messageOf(error)}` };
  }
}

/** What a call that was cut off hands to the next try: its new edits, and why some or all are missing. */
export async function handOver(
  call: AgentCall,
  edits: Awaited<ReturnType<typeof keepEdits>>,
): Promise<Pick<CallResult, 'commit' | 'dropped'>> {
  if ('problem' in edits) return { dropped: edits.problem };
  const { commit, refusal } = edits;
  const dropped = refusal ? { dropped: refusal } : {};
  if (commit === call.workspace.start) return dropped;
  if (!(await mayBeDamaged(call, commit))) return { commit, ...dropped };
  return {
    dropped: 'the machine stopped and left files empty, so the edits of that try were discarded',
  };
}

/** A power cut leaves files empty, and cannot be told from a kill of the worker. */
async function mayBeDamaged({ run, workspace }: AgentCall, commit: string): Promise<boolean> {
  const project = projectOf(run);
  if (!(await mayBeIncomplete(worktreeNamed(project, workspace.name)))) return false;
  const before = await fileSizes(project, workspace.start);
  return [...(await fileSizes(project, commit))].some(
    ([path, size]) => size === 0 && before.get(path),
  );
}
