import { activeEntries } from '../../../rules/improve/ledger.js';
import type { RunView } from '../../../schemas/view.js';
import { oneLine } from '../../../system/text.js';
import type { Choice } from '../../jobs/job.js';
import type { SlashCommand } from './command.js';
import { orderOn } from './orders.js';

/** Only the main job has opportunities. */
function waiting(view: RunView): Choice[] {
  if (view.job !== 'improve') return [];
  const entries = Object.values(activeEntries(view.ledger, view.config.value_threshold));
  return entries.map(({ fp, title }) => ({ word: fp, about: oneLine(title) }));
}

export const drop: SlashCommand = {
  name: 'drop',
  usage: 'FP',
  about: 'give an opportunity no further team',
  ...orderOn('waiting opportunity', waiting, (fp) => ({ type: 'drop', fp })),
};
