import { iterationName } from '../../rules/names.js';
import type { IterationView } from '../../schemas/improve/view.js';
import { iterationPage } from '../../views/improve/progress.js';
import { type FileContents, jsonFile } from '../canonical/envelope.js';
import { passed } from './team-files.js';

/** The iteration's own files, without those of its teams. */
export function iterationFiles(runId: string, iteration: IterationView): FileContents {
  const { audit, audit_failure: failure, teams, deferred, dry } = iteration;
  const name = iterationName(iteration.number);
  const folder = `iterations/${name}/`;
  const stamp = {
    run_id: runId,
    iteration_id: name,
    status: dry === null ? 'in_progress' : 'done',
    created_at: iteration.started_at,
    updated_at: iteration.updated_at,
  };

  const charters = teams.map((team) => ({ ...team.charter, id: team.id }));
  const results = teams.map((team) => ({
    team_id: team.id,
    passed: passed(team),
    reason: team.reason,
    merged: team.landing !== null,
    rejected: team.end === 'rejected',
  }));
  const noAudit = { opportunities: [], charters: [], ...(failure !== null && { failure }) };

  return {
    ...jsonFile(folder, 'audit', stamp, audit ?? noAudit),
    ...jsonFile(folder, 'teams', stamp, { charters, results, deferred, dry: dry === true }),
    [`${folder}iteration.md`]: iterationPage(iteration),
  };
}
