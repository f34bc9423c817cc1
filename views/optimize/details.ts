import { scoreText } from '../../rules/optimize/scores.js';
import type { Metrics } from '../../schemas/optimize/evaluation.js';
import type { Judgement } from '../../schemas/optimize/events.js';
import { oneLine } from '../../system/text.js';

export function describeMetrics(metrics: Metrics): string {
  const pairs = Object.entries(metrics);
  return pairs.map(([name, value]) => `${oneLine(name)} ${scoreText(value)}`).join(', ');
}

/** What the evaluator said and printed, as lines to go below a judgement's reason. */
export function detailLines(judgement: Partial<Judgement>): string[] {
  const { metrics, feedback, output, log } = judgement;
  const isWhole = output !== undefined && !output.startsWith('…');
  return [
    metrics && `Metrics: ${describeMetrics(metrics)}`,
    feedback && `Feedback: ${feedback}`,
    output?.replace(/^/gm, '| '),
    log && !isWhole && `The whole output is in blobs/${log.slice(0, 2)}/${log}`,
  ].flatMap((text) => (text ? text.split('\n') : []));
}
