import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { AgentCall } from '../../schemas/call.js';
import { codeOf, messageOf } from '../../schemas/errors.js';
import { projectOf } from '../../schemas/project.js';
import { checkout, keep, snapshot } from '../git/index.js';
import type { Scope } from '../process/scope.js';
import { discardIfLeaking } from '../sandbox/leaks.js';
import type { AgentRequest } from './adapter.js';

function writes(call: AgentCall): boolean {
  return call.role === 'executor' || call.role === 'coder';
}

export async function openWorkspace(
  call: AgentCall,
  scope: Scope,
): Promise<AgentRequest['workspace']> {
  const project = projectOf(call.run);
  const { name, base, start } = call.workspace;
  const { root, cwd } = await checkout(project, name, start, scope);

  // A soft reset of the agent's throwaway `.git`, so that the work so far shows in `git diff HEAD`.
  if (writes(call) && start !== base) await writeFile(join(root, '.git', 'HEAD'), `${base}\n`);
  return { root, cwd, writable: writes(call) };
}

/** Commits what the agent left, and keeps it on a ref. A reader's edits are passed over. */
export async function keepEdits(
  call: AgentCall,
): Promise<{ commit: string; refusal?: string } | { problem: string }> {
  const project = projectOf(call.run);
  const { name, base, start } = call.workspace;
  if (!writes(call)) return { commit: start };

  try {
    const commit = await snapshot(project, name, base);
    const leak = await discardIfLeaking(project, base, commit);
    if (leak) {
      const refusal = `${leak}. No secret may be committed, so your edits were discarded; make them again without it`;
      return { commit: start, refusal };
    }
    if (commit !== base) await keep(project, `calls/${call.key}`, commit);
    return { commit };
  } catch (error) {
    if (codeOf(error) === 'ENOSPC') throw error;
    // An agent can wreck its worktree, and its cost must be reported all the same.
    return { problem: `the ${call.role}'s edits could not be committed: ${messageOf(error)}` };
  }
}
