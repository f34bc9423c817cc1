import { basename } from 'node:path';
import type { ImproveView, RunView } from '../../schemas/view.js';
import { improveMarkdown } from '../improve/markdown.js';
import { changesSection, type LandedChange } from '../improve/report/changes.js';
import { ledgerSection } from '../improve/report/ledger.js';
import { headline, overview } from '../improve/report/overview.js';
import { plotsSection } from '../improve/report/plots.js';
import { refusedSection } from '../improve/report/refused.js';
import { timelineSection } from '../improve/report/timeline.js';
import { landedIn } from '../improve/teams.js';
import { optimizeMarkdown, optimizeReport } from '../optimize/report.js';
import { ticketMarkdown, ticketReport } from '../ticket/report.js';
import { parseDiff, type ReadBlob } from './diff.js';
import { page } from './page.js';
import { steeringSection } from './steering.js';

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
