// Edits that put old code back into the new text of a file.
import type { Edit } from '../syntax/edit.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';

function indentOf({ text }: ParsedFile, node: SyntaxNode): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', node.start) + 1, node.start))?.[0] ?? '';
}

/** The members of an object have commas between them. */
function separatorOf({ parent }: SyntaxNode, { language }: ParsedFile): string {
  return language.constructs.types.list.includes(parent?.type ?? '') ? ',' : '';
}

export function removing({ start, end, parent }: SyntaxNode): Edit {
  const next = parent?.tokens.find((token) => token.start >= end);
  return { start, end: next?.type === ',' ? next.end : end, text: '' };
}

/** Puts an old statement on a line of its own, next to a statement of the new file. */
export function inserting(
  [before, after]: [ParsedFile, ParsedFile],
  statement: SyntaxNode,
  side: 'before' | 'after',
  neighbour: SyntaxNode,
  oldText = statement.text,
): Edit {
  const indent = indentOf(after, neighbour);
  const text = oldText.replaceAll(`\n${indentOf(before, statement)}`, `\n${indent}`);
  const between = `${separatorOf(neighbour, after)}\n${indent}`;
  return side === 'before'
    ? { start: neighbour.start, end: neighbour.start, text: text + between }
    : { start: neighbour.end, end: neighbour.end, text: between + text };
}
