import { iterationName, teamPath, teamRef } from '../../rules/names.js';
import type { TeamView } from '../../schemas/improve/view.js';
import type { BodyOf } from '../../schemas/state-files.js';
import { AUDIT_PLAN } from '../../views/improve/labels.js';
import { type FileContents, jsonFile } from '../canonical/envelope.js';

/** True if the team's last change passed the gate and its reviewer, whatever the queue then did. */
export function passed(team: TeamView): boolean {
  const change = team.changes.at(-1);
  return Boolean(change?.review) && (!change?.refusal || change.refusal.by === 'merge queue');
}

function attemptsOf(team: TeamView): BodyOf<'attempts'>['attempts'] {
  const plans = team.plans.map(({ at, from_audit, review }) => ({
    kind: 'plan' as const,
    at,
    commit: null,
    refused_by: review && !review.approved ? 'reviewer' : null,
    feedback: from_audit ? AUDIT_PLAN.sentence : (review?.feedback ?? ''),
  }));
  const changes = team.changes.map(({ at, commit, refusal }) => ({
    kind: 'execution' as const,
    at,
    commit,
    refused_by: refusal?.by ?? null,
    feedback: refusal?.reason ?? '',
  }));
  return [...plans, ...changes].map((attempt, index) => ({
    attempt_id: `attempt-${String(index + 1).padStart(2, '0')}`,
    ...attempt,
  }));
}

function executionOf(iteration: number, team: TeamView): BodyOf<'execution'> {
  const change = team.changes.at(-1);
  const verdict = change?.verdict;
  const head = team.landing?.commit ?? change?.commit ?? null;
  const commit = change &&
    verdict && {
      task: team.charter.goal,
      red_sha: verdict.evidence.red_sha,
      green_sha: head ?? change.commit,
      test_command: verdict.evidence.test_command,
      declared_test_paths: verdict.evidence.test_paths,
    };

  return {
    branch: `refs/cih/${teamRef(iteration, team.id)}`,
    head_sha: head,
    commits: commit ? [commit] : [],
    proof: verdict?.proof ?? team.charter.proof ?? 'fix',
    proven: verdict?.proven ?? false,
    flags: verdict?.flags ?? [],
    evidence: verdict?.evidence ?? null,
  };
}

export function teamFiles(runId: string, iteration: number, team: TeamView): FileContents {
  const folder = `iterations/${teamPath(iteration, team.id)}/`;
  const attempts = attemptsOf(team);
  const stamp = {
    run_id: runId,
    iteration_id: iterationName(iteration),
    team_id: team.id,
    attempt_id: attempts.at(-1)?.attempt_id ?? null,
    status: team.end ?? 'in_progress',
    created_at: team.started_at,
    updated_at: team.updated_at,
  };
  const reason = passed(team)
    ? 'passed'
    : team.reason || team.changes.at(-1)?.refusal?.reason || '';

  return {
    ...jsonFile(folder, 'plan', stamp, team.plans.at(-1)?.plan ?? { tasks: [] }),
    ...jsonFile(folder, 'execution', stamp, executionOf(iteration, team)),
    ...jsonFile(folder, 'exec_review', stamp, { passed: passed(team), reason }),
    ...jsonFile(folder, 'attempts', stamp, { attempts }),
  };
}
