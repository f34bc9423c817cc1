import { oneLine } from '../../system/text.js';
import { splitAtCode } from './markup.js';

const WORD_JOINER = '\u2060';

/** An agent's words on one line. They make no link, image or tag, mention nobody, close no issue. */
export function text(words: string, longest = 1000): string {
  const escaped = (piece: string): string =>
    piece
      .replace(/[\\`*[\]<>&~|$]|#(?!\w)|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
      .replace(/@|#(?=\w)|:(?=\/\/)|www(?=\.)|GH(?=-\d)/gi, `$&${WORD_JOINER}`);
  const pieces = splitAtCode(oneLine(words, longest));
  return pieces
    .map((piece, at) => (at % 2 ? `\`${piece}\`` : escaped(piece)))
    .join('')
    .replace(/^(\d*)([-+=.)])/, '$1\\$2');
}

export function code(words: string): string {
  const line = oneLine(words, 300);
  const longestRun = Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longestRun + 1);
  return longestRun ? `${fence} ${line} ${fence}` : `\`${line || ' '}\``;
}
