import { iterationName } from '../../rules/names.js';
import type { JournalEvent } from '../../schemas/events.js';
import type { IterationView } from '../../schemas/improve/view.js';
import type { ImproveView } from '../../schemas/view.js';
import { iterationPage } from '../../views/improve/progress.js';
import { type FileContents, jsonFile, type Stamp, type Touched } from '../canonical/envelope.js';
import { passed, teamFiles } from './team-files.js';

const LEDGER_EVENTS: JournalEvent['type'][] = ['ledger_changed', 'run_started', 'run_finished'];

/** The iteration's own files, without those of its teams. */
function iterationFiles(runId: string, iteration: IterationView): FileContents {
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

export function improveFiles(view: ImproveView, stamp: Stamp, touched: Touched): FileContents {
  const files: FileContents = {};

  for (const iteration of view.iterations) {
    const { number } = iteration;
    if (!touched((event) => event.iteration === number)) continue;
    for (const team of iteration.teams) {
      if (!touched((event) => event.iteration === number && event.team === team.id)) continue;
      Object.assign(files, teamFiles(view.run_id, number, team));
    }
    Object.assign(files, iterationFiles(view.run_id, iteration));
  }

  if (touched((event) => LEDGER_EVENTS.includes(event.type))) {
    const changed = { ...stamp, updated_at: view.ledger_updated_at };
    Object.assign(files, jsonFile('', 'ledger', changed, view.ledger));
  }
  return files;
}
