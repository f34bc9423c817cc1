import type { SyntaxNode } from './tree.js';

/** Offsets are those of a `SyntaxNode`. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Edits at one place keep their order. */
export function edited(text: string, edits: Edit[]): string {
  const pieces: string[] = [];
  let at = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    pieces.push(text.slice(at, edit.start), edit.text);
    at = Math.max(at, edit.end);
  }
  return pieces.join('') + text.slice(at);
}

export function replacing({ start, end }: SyntaxNode, text: string): Edit {
  return { start, end, text };
}
