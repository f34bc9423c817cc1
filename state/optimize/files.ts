import { iterationName } from '../../rules/names.js';
import type { OptimizeView } from '../../schemas/view.js';
import { type FileContents, jsonFile, type Stamp, type Touched } from '../canonical/envelope.js';

export function optimizeFiles(view: OptimizeView, stamp: Stamp, touched: Touched): FileContents {
  const { run_id, champion } = view;
  if (!view.baseline || !champion) return {};
  const { at: _, metrics: __, ...baseline } = view.baseline;
  const files = jsonFile('', 'champion', stamp, { baseline, champion });

  for (const number of new Set(view.candidates.map(({ iteration }) => iteration))) {
    if (!touched((event) => event.iteration === number)) continue;
    const candidates = view.candidates.filter(({ iteration }) => iteration === number);
    const times = { created_at: candidates[0]?.at ?? '', updated_at: candidates.at(-1)?.at ?? '' };
    const iteration_id = iterationName(number);
    const own = { run_id, iteration_id, status: 'judged', ...times };
    const folder = `iterations/${iteration_id}/`;
    Object.assign(files, jsonFile(folder, 'candidates', own, { candidates }));
  }
  return files;
}
