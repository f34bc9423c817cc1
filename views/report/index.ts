import type { RunView } from '../../schemas/view.js';
import { viewsOfJob } from '../jobs.js';
import type { ReadBlob } from './diff.js';

/** report.html. The same view and blobs always give the same bytes. */
export async function renderReport(view: RunView, readBlob: ReadBlob): Promise<string> {
  const { report } = await viewsOfJob(view.job).loadReport();
  return report(view, readBlob);
}

/** A pull request description for what the run made. */
export function renderMarkdown(view: RunView): string {
  return viewsOfJob(view.job).markdown(view);
}
