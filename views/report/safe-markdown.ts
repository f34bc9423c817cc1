import { clip } from '../../rules/text.js';
import { oneLine, plain } from '../../system/text.js';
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

function mostBackticks(words: string): number {
  return Math.max(0, ...(words.match(/`+/g) ?? []).map((run) => run.length));
}

/** As `text`, for an agent's Markdown. Paragraphs, lists and fenced code stay; headings become bold. */
export function prose(markdown: string, longest: number): string {
  const pieces = clip(plain(markdown), longest).split(/^ *```.*\n([\s\S]*?)^ *``` *$/m);
  const lineOf = (line: string): string => {
    const [, hashes, marker = '', words = ''] =
      /^(?:(#{1,6}) +|( *(?:[-*+]|\d+[.)]) +))?(.*)/.exec(line) ?? [];
    const safe = text(words, longest);
    return hashes ? `\n**${safe}**\n` : marker + safe;
  };
  const blocks = pieces.map((piece, at) => {
    const fence = '`'.repeat(Math.max(3, mostBackticks(piece) + 1));
    return at % 2 ? `${fence}\n${piece}${fence}` : piece.split('\n').map(lineOf).join('\n').trim();
  });
  return blocks.filter(Boolean).join('\n\n');
}

export function code(words: string): string {
  const line = oneLine(words, 300);
  const longestRun = mostBackticks(line);
  const fence = '`'.repeat(longestRun + 1);
  return longestRun ? `${fence} ${line} ${fence}` : `\`${line || ' '}\``;
}
