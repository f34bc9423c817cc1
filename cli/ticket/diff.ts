import { count } from '../../rules/text.js';
import type { Output } from '../../system/terminal.js';
import { type FileDiff, parseDiff } from '../../views/report/diff.js';
import { painted, type StyledLine, span, type Tone } from '../session/span.js';

const TONES: Record<string, Tone> = { '+': 'good', '-': 'bad', '@': 'accent', '\\': 'faint' };
const INVISIBLE = /[^\P{Cc}\t]|[\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]/gu;

/** A person approves what this shows, so what a terminal would hide or act on is spelled out. */
function visible(text: string): string {
  return text.replace(INVISIBLE, (character) => {
    const code = character.charCodeAt(0);
    if (code < 0x20) return `^${String.fromCharCode(code + 0x40)}`;
    return `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`;
  });
}

function sides({ path, notes, lines }: FileDiff): StyledLine[] {
  if (lines.length === 0) return [];
  const side = (prefix: string, absent: string): string =>
    notes[0]?.startsWith(absent) ? '/dev/null' : `${prefix}/${visible(path)}`;
  return [`--- ${side('a', 'new')}`, `+++ ${side('b', 'deleted')}`].map((text) => [
    span(text, 'faint'),
  ]);
}

function fileLines(file: FileDiff): StyledLine[] {
  const { path, notes, lines, added, removed } = file;
  const name = [visible(path), ...notes].join(', ');
  return [
    [span(name, 'strong'), span(`  +${added} -${removed}`, 'faint')],
    ...sides(file),
    // Not through `span`, which would turn tabs into spaces.
    ...lines.map((line) => [{ text: visible(line), tone: TONES[line.charAt(0)] ?? 'plain' }]),
    [],
  ];
}

/** Every line of every file of a patch from `diffText`. */
export function patchLines(patch: string): StyledLine[] {
  const files = parseDiff(patch);
  const total = (side: 'added' | 'removed'): number =>
    files.reduce((sum, file) => sum + file[side], 0);
  const changed = count(new Set(files.map(({ path }) => path)).size, 'file');
  const summary = `${changed} changed, +${total('added')} -${total('removed')}`;
  return [...files.flatMap(fileLines), [span(summary, 'strong')]];
}

export function printDiff(
  patch: string,
  output: Pick<Output, 'isTTY' | 'write'>,
  env: NodeJS.ProcessEnv = process.env,
): void {
  const colours = output.isTTY && env.TERM !== 'dumb' ? env : { NO_COLOR: '1' };
  const lines = patchLines(patch).map((line) => `${painted(line, colours)}\n`);
  output.write(lines.join(''));
}
