import { clip, count } from '../../rules/text.js';
import type { BlobRef } from '../../schemas/parts.js';
import { type HtmlContent, html, type Markup } from './markup.js';

const LONGEST_LINE = 400;

export type ReadBlob = (ref: BlobRef) => Promise<string | null>;

export interface FileDiff {
  path: string;
  /** What the hunks do not show, such as a new mode. */
  notes: string[];
  /** From the first hunk's header on. */
  lines: string[];
  added: number;
  removed: number;
}

const NOTES: [RegExp, string][] = [
  [/^new file mode 120000$/, 'new link'],
  [/^new file mode 100755$/, 'new, executable'],
  [/^new file mode .*/, 'new'],
  [/^deleted file mode .*/, 'deleted'],
  [/^new mode \d*(\d{3})$/, 'mode $1'],
  [/^(Binary files .*|GIT binary patch)$/, 'binary'],
];

// Renames are not detected, so the header names one path twice, whatever spaces are in it.
function pathIn(header: string): string {
  const both = header.slice('diff --git '.length);
  return both.slice((both.length + 1) / 2).replace(/^("?)b\//, '$1');
}

export function parseDiff(patch: string): FileDiff[] {
  const files: FileDiff[] = [];
  for (const line of patch.split('\n')) {
    const file = files.at(-1);
    if (line.startsWith('diff --git ')) {
      files.push({ path: pathIn(line), notes: [], lines: [], added: 0, removed: 0 });
    } else if (file && line && (file.lines.length > 0 || line.startsWith('@@'))) {
      file.lines.push(line);
      file.added += Number(line.startsWith('+'));
      file.removed += Number(line.startsWith('-'));
    } else {
      const note = NOTES.find(([pattern]) => pattern.test(line));
      if (note) file?.notes.push(line.replace(...note));
    }
  }
  return files;
}

export function diffSize(files: FileDiff[]): Markup {
  const added = files.reduce((sum, file) => sum + file.added, 0);
  const removed = files.reduce((sum, file) => sum + file.removed, 0);
  return html`<span class="size"><span class="good">+${added}</span> <span class="bad">−${removed}</span></span>`;
}

function coloured(lines: string[]): HtmlContent {
  let next = 1;
  return lines.map((line) => {
    const text = clip(line.replace(/\r$/, ''), LONGEST_LINE);
    if (line.startsWith('-')) return html`<del>${text}</del>`;
    if (line.startsWith('+')) return html`<ins data-line="${next++}">${text}</ins>`;
    if (line.startsWith(' ')) return html`<span data-line="${next++}">${text}</span>`;

    next = Number(/^@@ \S+ \+(\d+)/.exec(line)?.[1] ?? next);
    return html`<span class="hunk">${text}</span>`;
  });
}

/** Shares out `allowance` lines, small files first, so that one huge file hides no other. */
function linesFor(files: FileDiff[], allowance: number): Map<FileDiff, number> {
  const shares = new Map<FileDiff, number>();
  let left = allowance;
  for (const file of files.toSorted((a, b) => a.lines.length - b.lines.length)) {
    const share = Math.min(file.lines.length, Math.floor(left / (files.length - shares.size)));
    shares.set(file, share);
    left -= share;
  }
  return shares;
}

/** The coloured diff, cut to `allowance` lines. `whole` tells how to see the rest. */
export function diffBlock(files: FileDiff[], allowance: number, whole: HtmlContent): HtmlContent {
  const listed = files.slice(0, allowance);
  const shares = linesFor(listed, allowance);
  const cut = (what: string) => html`<p class="cut">${what} in ${whole}</p>`;

  const blocks = listed.map((file) => {
    const shown = file.lines.slice(0, shares.get(file));
    const hidden = file.lines.length - shown.length;
    return html`<details class="file" open>
      <summary><code>${file.path}</code> <span class="dim">${file.notes.join(', ')}</span> ${diffSize([file])}</summary>
      ${shown.length > 0 && html`<pre><code>${coloured(shown)}</code></pre>`}
      ${hidden > 0 && cut(count(hidden, 'more line'))}
    </details>`;
  });
  return [blocks, files.length > allowance && cut(count(files.length - allowance, 'more file'))];
}
