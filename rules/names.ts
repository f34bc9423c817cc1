/** The private clone, in the state folder. */
export const CLONE_FOLDER = 'clone.git';

export function iterationName(iteration: number): string {
  return `iter-${String(iteration).padStart(3, '0')}`;
}

/** Names a team's worktrees, calls and refs. */
export function teamPath(iteration: number, team: string): string {
  return `${iterationName(iteration)}/teams/${team}`;
}

export function coderPath(iteration: number, coder: string): string {
  return `${iterationName(iteration)}/coders/${coder}`;
}

export function integrationBranch(runId: string): string {
  return `cih/${runId}/integration`;
}

/** A charter's id as a name that is safe for a folder and a ref, and not yet taken. */
export function teamName(charterId: string, taken: string[]): string {
  const safe = charterId.replace(/[^\w-]+/g, '-').replace(/^-+|-+$/g, '');
  const stem = safe.slice(0, 60) || 'team';
  // Some file systems do not tell letter case apart.
  const isFree = (name: string): boolean =>
    !taken.some((other) => other.toLowerCase() === name.toLowerCase());

  let name = stem;
  for (let number = 2; !isFree(name); number++) name = `${stem}-${number}`;
  return name;
}

/** Under `refs/cih/` in the private clone, this keeps the team's last work. */
export function teamRef(iteration: number, team: string): string {
  return `${teamPath(iteration, team)}/last`;
}

/** Names the evaluator's lock and its line of progress. */
export const EVALUATOR = 'evaluator';
