import type { AgentCall } from '../../schemas/call.js';
import { evaluationContextOf, isOptimize } from '../../schemas/project.js';
import { serveTrials, type TrialServer, trialsIn } from '../evaluator/index.js';
import type { Scope } from '../process/scope.js';

/** Lets a coder have its workspace evaluated while it works. Null for a call that may not. */
export async function offerTrials(
  { run, facts, workspace }: AgentCall,
  folder: string,
  scope: Scope,
): Promise<TrialServer | null> {
  const { config } = run;
  if (!(isOptimize(config) && 'trials' in facts) || facts.trials === 0) return null;
  const terms = { worktree: workspace.name, base: workspace.base, folder, limit: facts.trials };
  return serveTrials(evaluationContextOf({ ...run, config }), terms, scope);
}

/** The commits that a call had evaluated, also if the harness was killed under it. */
export async function trialCommits({ role }: AgentCall, folder: string): Promise<string[]> {
  return role === 'coder' ? (await trialsIn(folder)).map(({ candidate }) => candidate.commit) : [];
}
