import type { Assignment, ProvenChange } from '../../schemas/improve/state.js';
import { clip } from '../text.js';

function line(text: string, longest: number): string {
  return clip(text.replace(/[\s\p{Cc}]+/gu, ' ').trim(), longest);
}

function wrap(text: string, indent = ''): string {
  return text.replace(/(.{1,72})(?: |$)|(\S+) ?/g, `$1$2\n${indent}`).trimEnd();
}

function list(heading: string, items: string[]): string[] {
  if (items.length === 0) return [];
  const shown = items.slice(0, 20).map((item) => `- ${wrap(line(item, 400), '  ')}`);
  const rest = items.length > 20 ? [`- and ${items.length - 20} more`] : [];
  return [[heading, ...shown, ...rest].join('\n')];
}

/** The goal, and the evidence that the harness gathered itself. */
export function commitMessage(runId: string, work: Assignment, change: ProvenChange): string {
  const { proof, flags, evidence } = change.verdict;
  const paragraphs = [
    line(work.title, 100) || work.team,
    wrap(`Goal: ${line(work.charter.goal, 2000)}`),
    wrap(`Change: ${line(change.summary, 2000)}`),
    ...list(`Evidence for the ${proof} proof:`, evidence.summary),
    ...list(
      'Tests that fail without the change and pass with it:',
      evidence.witnesses.map(({ test }) => test),
    ),
    ...list('Evidence that the test runner cannot give:', evidence.missing),
    ...list(
      'Flags that the reviewer accepted:',
      flags.map(({ id, detail }) => `${id}: ${detail}`),
    ),
    `Cih-Run: ${runId}\nCih-Opportunity: ${work.fp}`,
  ];
  return `${paragraphs.join('\n\n')}\n`;
}
