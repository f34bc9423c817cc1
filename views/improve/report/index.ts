import { basename } from 'node:path';
import type { ImproveView } from '../../../schemas/view.js';
import { parseDiff, type ReadBlob } from '../../report/diff.js';
import { page } from '../../report/page.js';
import { usageSection } from '../../report/usage.js';
import { changesOf } from '../changes.js';
import { isCarried } from '../remarks.js';
import { areasSection } from './areas.js';
import { changesSection, type ShownChange } from './changes.js';
import { ledgerSection } from './ledger.js';
import { nightsSection } from './nights.js';
import { headline, overview } from './overview.js';
import { plotsSection } from './plots.js';
import { refusedSection } from './refused.js';
import { timelineSection } from './timeline.js';
import { usageByChange } from './usage.js';

export async function report(view: ImproveView, readBlob: ReadBlob): Promise<string> {
  const changes: ShownChange[] = [];
  for (const change of changesOf(view)) {
    const patch = await readBlob(change.landing.diff);
    const files = patch === null ? null : parseDiff(patch);
    changes.push({
      ...change,
      number: changes.length + 1,
      carried: isCarried(view, change),
      files,
    });
  }

  const title = `${basename(view.config.target_repo)}: ${headline(view, changes)}`;
  return page(view, title, [
    overview(view, changes),
    nightsSection(view),
    changesSection(view, changes),
    refusedSection(view),
    ledgerSection(view.ledger),
    await areasSection(view, readBlob),
    timelineSection(view),
    usageSection(view, usageByChange(view, changes)),
    plotsSection(view),
  ]);
}
