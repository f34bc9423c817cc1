import { basename } from 'node:path';
import type { ImproveView, RunView } from '../../schemas/view.js';
import { changesSection, type LandedChange } from './changes.js';
import { parseDiff, type ReadBlob } from './diff.js';
import { ledgerSection } from './ledger.js';
import { improveMarkdown } from './markdown.js';
import { optimizeMarkdown, optimizeReport } from './optimize.js';
import { landedIn } from './outcomes.js';
import { headline, overview } from './overview.js';
import { page } from './page.js';
import { plotsSection } from './plots.js';
import { refusedSection } from './refused.js';
import { steeringSection } from './steering.js';
import { ticketMarkdown, ticketReport } from './ticket.js';
import { timelineSection } from './timeline.js';

export type { ReadBlob };

/** report.html. The same view and blobs always give the same bytes. */
export function renderReport(view: RunView, readBlob: ReadBlob): Promise<string> {
  if (view.job === 'optimize') return optimizeReport(view, readBlob);
  return view.job === 'ticket' ? ticketReport(view, readBlob) : improveReport(view, readBlob);
}

/** A pull request description for what the run made. */
export function renderMarkdown(view: RunView): string {
  if (view.job === 'optimize') return optimizeMarkdown(view);
  return view.job === 'ticket' ? ticketMarkdown(view) : improveMarkdown(view);
}

async function improveReport(view: ImproveView, readBlob: ReadBlob): Promise<string> {
  const changes: LandedChange[] = [];
  for (const landed of landedIn(view)) {
    const patch = await readBlob(landed.landing.diff);
    changes.push({ ...landed, files: patch === null ? null : parseDiff(patch) });
  }

  const title = `${basename(view.config.target_repo)}: ${headline(view, changes.length)}`;
  return page(title, view.status === 'in_progress', [
    overview(view, changes),
    changesSection(changes),
    refusedSection(view),
    ledgerSection(view.ledger),
    timelineSection(view),
    plotsSection(view),
    steeringSection(view.steering),
  ]);
}
