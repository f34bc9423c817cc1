import type { Choice } from '../jobs/job.js';
import { type Dashboard, statusBar, teamLines } from './dashboard.js';
import { clipped, leading, padded, widthOf } from './layout.js';
import { type StyledLine, span } from './span.js';
import type { Transcript } from './transcript.js';

const MAX_CHOICES = 8;
const PROMPT = span('› ', 'accent');

interface FrameContent {
  transcript: Transcript;
  dashboard: Dashboard | null;
  input: { text: string; cursor: number; placeholder: string };
  choices: Choice[];
  chosen: number;
  /** What the session is busy with, or what a key would do now. */
  notice: string | null;
}

export interface Frame {
  rows: StyledLine[];
  cursor: { x: number; y: number };
}

/** The part of a line around the cursor, and the cursor's column. */
function aroundCursor(text: string, cursor: number, width: number) {
  const backwards = (part: string): string => [...part].reverse().join('');
  const before = text.slice(0, cursor);
  const fitting = leading(backwards(before.slice(-4 * width)), width - 5).length;
  const start = fitting < cursor ? `…${before.slice(cursor - fitting)}` : before;
  return {
    shown: start + text.slice(cursor, cursor + 4 * width),
    x: widthOf([PROMPT, span(start)]),
  };
}

/** A row for each typed line near the cursor, and the cursor's place among them. */
function inputRows(
  { text, cursor, placeholder }: FrameContent['input'],
  width: number,
  most: number,
) {
  if (!text) return { rows: [[PROMPT, span(placeholder, 'faint')]], x: 2, y: 0 };

  const lines = text.split('\n');
  const above = text.slice(0, cursor).split('\n');
  const at = above.length - 1;
  const { shown, x } = aroundCursor(lines[at] ?? '', above[at]?.length ?? 0, width);
  const first = Math.max(0, Math.min(at - Math.floor(most / 2), lines.length - most));
  const last = Math.min(first + most, lines.length) - 1;
  const rows = lines.slice(first, last + 1).map((line, index) => {
    const row = first + index;
    const hidesMore = (row === first && row > 0) || (row === last && row < lines.length - 1);
    const lead = row === 0 ? PROMPT : span(hidesMore ? '⋮ ' : '  ', 'faint');
    return [lead, span(row === at ? shown : line.slice(0, 4 * width))];
  });
  return { rows, x, y: at - first };
}

function menuLines({ choices, chosen }: FrameContent, height: number): StyledLine[] {
  const first = Math.max(0, chosen - height + 1);
  const column = Math.max(...choices.map(({ word }) => widthOf([span(word)]))) + 2;
  return choices.slice(first, first + height).map(({ word, about }, index) => {
    const current = first + index === chosen;
    return [
      span(`${current ? '▸' : ' '} ${padded(word, column)}`, current ? 'accent' : 'plain'),
      span(about, 'faint'),
    ];
  });
}

function rule(width: number, label: string | null): StyledLine {
  const start = label ? [span('── ', 'faint'), span(`${label} `, 'warning')] : [];
  return [...start, span('─'.repeat(Math.max(0, width - widthOf(start))), 'faint')];
}

/** The whole screen: transcript, teams (or the choices for what is typed), prompt and status bar. */
export function frameOf(content: FrameContent, width: number, height: number): Frame {
  const { transcript, dashboard, choices, notice } = content;
  const input = inputRows(content.input, width, Math.max(1, Math.floor(height / 3)));
  const space = Math.max(0, height - 3 - input.rows.length);
  const share = Math.floor(space / 2);

  const panel =
    choices.length > 0
      ? menuLines(content, Math.min(MAX_CHOICES, share))
      : dashboard
        ? teamLines(dashboard, width, share)
        : [];
  const gap: StyledLine[] = panel.length > 0 && space > 8 ? [[]] : [];
  const logHeight = space - panel.length - gap.length;
  const log = transcript.window(width, logHeight);
  const more = transcript.below > 0 ? `${transcript.below} more below · PgDn, Esc` : null;

  const rows = [
    ...log,
    ...Array.from({ length: logHeight - log.length }, () => []),
    ...gap,
    ...panel,
    rule(width, notice ?? more),
    ...input.rows,
    rule(width, null),
    dashboard ? statusBar(dashboard, width) : [span('no run', 'faint')],
  ].slice(-height);
  const cursor = { x: input.x, y: Math.max(0, rows.length - 2 - input.rows.length + input.y) };
  return { rows: rows.map((row) => clipped(row, width)), cursor };
}
