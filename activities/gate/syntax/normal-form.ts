import type { Language } from './language.js';
import type { SyntaxNode } from './tree.js';

/** Gives the text that stands for a node, '' to leave it out, or undefined for the usual form. */
export type Substitute = (node: SyntaxNode) => string | undefined;

/**
 * Equal for two nodes that differ only in layout, comments, quotes, docstrings and annotations.
 * A docstring or an annotation that the program can act on, such as a dataclass's field, counts.
 */
export function normalForm(node: SyntaxNode, language: Language, substitute?: Substitute): string {
  const given = substitute?.(node);
  if (given !== undefined) return given;
  if (language.isLayout(node) || language.isInert(node)) return '';
  const literal = language.literal(node);
  if (literal !== null) return literal;

  const type = language.comparedAs(node);
  if (node.tokens.length === 0 && type !== null) return node.text;
  const parts = node.tokens.map((child) => normalForm(child, language, substitute));
  const inside = parts.filter(Boolean).join(' ');
  return type === null ? inside : `(${type} ${inside})`;
}
