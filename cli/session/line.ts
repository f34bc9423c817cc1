import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { plain } from '../../system/text.js';

const CODES = { plain: 0, strong: 1, faint: 2, bad: 31, good: 32, warning: 33, accent: 36 };
const graphemes = new Intl.Segmenter();

export type Tone = keyof typeof CODES;

export interface Span {
  readonly text: string;
  readonly tone: Tone;
}

export type StyledLine = Span[];

/** All text reaches the screen through here, so none of it can move the cursor or set a colour. */
export function span(text: string, tone: Tone = 'plain'): Span {
  return { text: plain(text).replaceAll('\t', '    ').replaceAll('\n', ' '), tone };
}

export function linesOf(text: string, tone: Tone = 'plain'): StyledLine[] {
  return text.split('\n').map((line) => [span(line, tone)]);
}

export function widthOf(line: StyledLine): number {
  return line.reduce((sum, { text }) => sum + stringWidth(text), 0);
}

export function padded(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - stringWidth(text)));
}

/** The longest start of the text that fits in so many columns. */
export function leading(text: string, width: number): string {
  let room = width;
  for (const { segment, index } of graphemes.segment(text)) {
    room -= stringWidth(segment);
    if (room < 0) return text.slice(0, index);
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

  const rows = (room: number): Span[] =>
    wrapAnsi(body.text, room, { hard: true, trim: !body.text.includes('  ') })
      .split('\n')
      .map((text) => ({ text, tone: body.tone }));

  const lead = line.slice(0, -1);
  const indent = widthOf(lead);
  if (indent > width / 2) return [clipped(lead, width), ...rows(width).map((row) => [row])];
  const hanging = [span(' '.repeat(indent))];
  return rows(width - indent).map((row, index) => [...(index === 0 ? lead : hanging), row]);
}

export function painted(line: StyledLine, env: NodeJS.ProcessEnv = process.env): string {
  const paint = ({ text, tone }: Span): string =>
    env.NO_COLOR || tone === 'plain' ? text : `\u001b[${CODES[tone]}m${text}\u001b[0m`;
  return line.map(paint).join('');
}
