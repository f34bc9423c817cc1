import type { Answer } from '../../schemas/answers.js';
import { clip } from '../text.js';

const LONGEST_EARLIER = 6000;

/** Describes the whole change. Unless the executor has done so, its words are added to the earlier ones. */
export function wholeSummary(
  earlier: string | undefined,
  { summary, commit }: Answer<'executor'>,
): string {
  if (earlier === undefined) return summary;
  const body = (commit as { body?: unknown } | null | undefined)?.body;
  if (typeof body === 'string' && body.trim() !== '') return body.trim();
  if (summary.includes(earlier)) return summary;
  return earlier.includes(summary)
    ? earlier
    : `${clip(earlier, LONGEST_EARLIER)}\n\nThen: ${summary}`;
}
