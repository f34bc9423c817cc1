import type { JournalEvent } from '../../schemas/events.js';
import type { ImproveView } from '../../schemas/view.js';
import { type FileContents, jsonFile, type Stamp, type Touched } from '../canonical/envelope.js';
import { iterationFiles } from './iteration-files.js';
import { teamFiles } from './team-files.js';

const LEDGER_EVENTS: JournalEvent['type'][] = ['ledger_changed', 'run_started', 'run_finished'];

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
