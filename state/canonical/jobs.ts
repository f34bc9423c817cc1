import { iterationName } from '../../rules/names.js';
import type { JournalEvent } from '../../schemas/events.js';
import type { OptimizeView } from '../../schemas/optimize/view.js';
import type { TicketView } from '../../schemas/ticket/view.js';
import type { ImproveView, RunView } from '../../schemas/view.js';
import { type FileContents, jsonFile, type Stamp } from './envelope.js';
import { iterationFiles } from './iteration.js';
import { teamFiles } from './team.js';

/** Whether any of the news is such an event. With no news given, everything counts as touched. */
export type Touched = (test: (event: JournalEvent) => boolean) => boolean;

const LEDGER_NEWS: JournalEvent['type'][] = ['ledger_changed', 'run_started', 'run_finished'];

function improveFiles(view: ImproveView, stamp: Stamp, touched: Touched): FileContents {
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

  if (touched((event) => LEDGER_NEWS.includes(event.type))) {
    const changed = { ...stamp, updated_at: view.ledger_updated_at };
    Object.assign(files, jsonFile('', 'ledger', changed, view.ledger));
  }
  return files;
}

function optimizeFiles(view: OptimizeView, stamp: Stamp, touched: Touched): FileContents {
  const { run_id, champion } = view;
  if (!view.baseline || !champion) return {};
  const { at: _, ...baseline } = view.baseline;
  const files = jsonFile('', 'champion', stamp, { baseline, champion });

  for (const number of new Set(view.candidates.map(({ iteration }) => iteration))) {
    if (!touched((event) => event.iteration === number)) continue;
    const candidates = view.candidates.filter(({ iteration }) => iteration === number);
    const times = { created_at: candidates[0]?.at ?? '', updated_at: candidates.at(-1)?.at ?? '' };
    const iteration_id = iterationName(number);
    const own = { run_id, iteration_id, status: 'judged', ...times };
    Object.assign(
      files,
      jsonFile(`iterations/${iteration_id}/`, 'candidates', own, { candidates }),
    );
  }
  return files;
}

function ticketFiles({ research, proposal }: TicketView, stamp: Stamp): FileContents {
  return {
    ...(research && jsonFile('', 'research', stamp, research)),
    ...(proposal && jsonFile('', 'proposal', stamp, proposal)),
  };
}

/** The files that only this run's job has. */
export function jobFiles(view: RunView, stamp: Stamp, touched: Touched): FileContents {
  switch (view.job) {
    case 'improve':
      return improveFiles(view, stamp, touched);
    case 'optimize':
      return optimizeFiles(view, stamp, touched);
    case 'ticket':
      return ticketFiles(view, stamp);
  }
}
