import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { type Span, type StyledLine, span } from './span.js';

const graphemes = new Intl.Segmenter();

export function widthOf(line: StyledLine): number {
  return line.reduce((sum, { text }) => sum + stringWidth(text), 0);
}

export function padded(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - stringWidth(text)));
}

/** The longest start of the text that fits in so many columns. */
export function leading(text: string, width: number): string {
  let space = width;
  for (const { segment, index } of graphemes.segment(text)) {
    space -= stringWidth(segment);
    if (space < 0) return text.slice(0, index);
  }
  return text;
}

export function clipped(line: StyledLine, width: number): StyledLine {
  if (widthOf(line) <= width) return line;

  const kept: StyledLine = [];
  for (const { text, tone } of line) {
    const start = leading(text, width - 1 - widthOf(kept));
    if (start !== text) return [...kept, { text: `${start}…`, tone }];
    kept.push({ text, tone });
  }
  return kept;
}

/** Breaks a line into rows. Its last span is the body, which hangs beside the others if it can. */
export function wrapped(line: StyledLine, width: number): StyledLine[] {
  const body = line.at(-1);
  if (!body || widthOf(line) <= width) return [line];

  const rows = (space: number): Span[] =>
    wrapAnsi(body.text, space, { hard: true, trim: !body.text.includes('  ') })
      .split('\n')
      .map((text) => ({ text, tone: body.tone }));

  const lead = line.slice(0, -1);
  const indent = widthOf(lead);
  if (indent > width / 2) return [clipped(lead, width), ...rows(width).map((row) => [row])];
  const hanging = [span(' '.repeat(indent))];
  return rows(width - indent).map((row, index) => [...(index === 0 ? lead : hanging), row]);
}
