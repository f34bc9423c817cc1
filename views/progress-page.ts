import type { RunView } from '../schemas/view.js';
import { markdownText } from '../system/text.js';
import { viewsOfJob } from './jobs.js';
import { describeSpend, describeState, summaryLines } from './status.js';

function listItem(line: string): string {
  return `${line.startsWith(' ') ? '  ' : ''}- ${markdownText(line)}`;
}

/** progress.md. */
export function progressPage(view: RunView): string {
  const state = markdownText(describeState(view), 2000);
  const items = viewsOfJob(view.job).progress?.(view) ?? summaryLines(view).map(listItem);
  return `# ${view.run_id}\n\n${state}\n\nSpent ${describeSpend(view)}.\n\n${items.join('\n')}\n`;
}
