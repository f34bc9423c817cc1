import type { Structure } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { importResolver, moduleOf } from './imports.js';
import { isInert, isPlain } from './inert.js';
import { hasEffect, isRegistered, listsExports } from './loading.js';
import { namesIn } from './names.js';
import { defines, isBlock } from './nodes.js';

function statementsUnder(statement: SyntaxNode): { label: string; node: SyntaxNode }[] {
  const node = statement.field('definition') ?? statement;
  const labelled = (label: string, nodes: SyntaxNode[]) =>
    nodes.filter((child) => !isInert(child)).map((child) => ({ label, node: child }));
  if (node.type === 'module') return labelled('body', node.children);

  return node.children.filter(isBlock).flatMap((block) => {
    if (block.type === 'block') return labelled('body', block.children);
    // `else` and `finally` have no header that could run.
    if (!/^(else|finally)_/.test(block.type)) return labelled('clause', [block]);
    return labelled(block.type, block.children.at(-1)?.children ?? []);
  });
}

/** Whether its file looks names up at run time, and has a piece of this one in a string. */
function mayBeLookedUp({ root }: SyntaxNode, name: string): boolean {
  if (!/\b(globals\(\)|getattr\([^,]+,(?!\s*["']\w+["']\s*[,)]))/.test(root.text)) return false;
  const pieces = root
    .all('string_content')
    .map(({ text }) => /^\w+(?=$|[%{])/.exec(text)?.[0] ?? '');
  return pieces.some((piece) => piece === name || (piece.endsWith('_') && name.startsWith(piece)));
}

export const structure: Structure = {
  statementsUnder,
  isBlock,
  lineOf: (node) =>
    (node.type === 'case_clause' ? node.children[0] : node.field('definition'))?.line ?? node.line,
  isComment: (node) =>
    /^(pass|expression)_statement$/.test(node.type) &&
    node.children[0]?.type !== 'assignment' &&
    isInert(node),
  moduleOf,
  importResolver,
  namesIn,
  isFoundImplicitly(node) {
    const { kind, name = '' } = defines(node) ?? {};
    const isDecorated = kind === 'function' && !isPlain(node);
    return /^_.*_$/.test(name) || isDecorated || mayBeLookedUp(node, name);
  },
  isPrivate: (name) => /^_.*[^_]$/.test(name),
  isRegistered,
  hasEffect,
  listsExports,
  typing: /^(typing|typing_extensions|collections\.abc)(\.|$)/,
};
