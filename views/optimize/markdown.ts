import { count } from '../../rules/text.js';
import type { OptimizeView } from '../../schemas/view.js';
import { code, text } from '../report/safe-markdown.js';
import { usageMarkdown } from '../report/usage-markdown.js';
import { costPhrase } from '../usage.js';
import { lineage } from './champion.js';
import { describeChampion } from './status.js';

export function optimizeMarkdown(view: OptimizeView): string {
  const steps = lineage(view).map(
    ({ summary, reason }, at) => `${at + 1}. ${text(`${summary} ${reason}`)}`,
  );
  const effort = `${count(view.iterations_run, 'iteration')}, ${costPhrase(view.spend)}`;
  const blocks = [
    `${text(view.config.problem.name)}: ${text(describeChampion(view))}.`,
    `Run ${code(view.run_id)}: ${effort}. Each step passed the held-out seeds, and was measured against the champion of its time.`,
    steps.join('\n'),
    ...usageMarkdown(view),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
