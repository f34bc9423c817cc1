import { plain } from '../../system/text.js';

const CODES = { plain: 0, strong: 1, faint: 2, bad: 31, good: 32, warning: 33, accent: 36 };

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

export function painted(line: StyledLine, env: NodeJS.ProcessEnv = process.env): string {
  const paint = ({ text, tone }: Span): string =>
    env.NO_COLOR || tone === 'plain' ? text : `\u001b[${CODES[tone]}m${text}\u001b[0m`;
  return line.map(paint).join('');
}
