import type { Structure } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { importResolver, moduleOf } from './imports.js';
import { namesIn } from './names.js';
import { attributesOf, firstToken, isBlock, lastOf, partsOf } from './nodes.js';
import { HINTS, isInert } from './spelling.js';

/** Any other attribute of a function may be a macro that enters it in a table, or exports it. */
const BUILT_IN = RegExp(
  `^(cfg|cfg_attr|${HINTS}|track_caller|rustfmt|test|should_panic|ignore)\\b`,
);

/** A block may be anywhere in an expression, as in `let a = if b { 1 } else { 2 };`. */
function statementsUnder(statement: SyntaxNode): { label: string; node: SyntaxNode }[] {
  const inBlock = (block: SyntaxNode, label: string) =>
    block.children
      .filter((node) => !isInert(node) && node.type !== 'label')
      .map((node) => ({ label, node }));
  if (statement.type === 'source_file' || statement.type === 'block')
    return inBlock(statement, 'body');

  const blocks = partsOf(statement).flatMap(({ children }) => children.filter(isBlock));
  return blocks
    .sort((a, b) => a.start - b.start)
    .flatMap((block, index) => {
      const label = index === 0 ? 'body' : `block ${index + 1}`;
      const [inner] = block.type === 'else_clause' ? block.children : [];
      return inBlock(inner?.type === 'block' ? inner : block, label);
    });
}

export const structure: Structure = {
  statementsUnder,
  isBlock,
  lineOf: (node) => firstToken(node).line,
  isComment: (node) => node.type === 'empty_statement' || (isInert(node) && lastOf(node) === 'doc'),
  moduleOf,
  manifest: /(^|\/)Cargo\.toml$/,
  importResolver,
  namesIn,
  isFoundImplicitly: (node) =>
    node.type === 'function_item' &&
    (node.field('name')?.text === 'main' ||
      node.parent?.parent?.field('trait') !== undefined ||
      attributesOf(node).some((attribute) => !BUILT_IN.test(attribute))),
  isPrivate: () => false,
  onlyAbbreviates: ({ type, children }) =>
    type === 'use_declaration' && !children.some(({ text }) => text === 'pub'),
};
