// The ways of writing Rust that mean the same.
import type { SyntaxNode } from '../tree.js';
import { isMacroCall, lastOf } from './nodes.js';

const PUNCTUATION = new Set(['(', ')', '{', '}', ',', ';', 'return', 'empty_statement']);
/** The attributes that only advise the compiler or another tool. */
export const HINTS = 'doc|allow|warn|expect|deny|forbid|inline|cold|must_use|deprecated|skip';
const IS_HINT = RegExp(`^(${HINTS})$`);
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', 0: '\0' };

export function isInert(node: SyntaxNode): boolean {
  if (!node.type.endsWith('attribute_item')) return node.type === 'empty_statement';
  const conditional = /cfg_attr\(.*,\s*(\w+)/s.exec(node.text.replace(/\bdoc\(.*/s, 'doc'));
  return IS_HINT.test(conditional?.[1] ?? lastOf(node));
}

export function isLayout({ type, text, parent }: SyntaxNode): boolean {
  // A module of tests is the same inside a file of source and outside one.
  if (type === 'attribute_item') return parent?.type === 'mod_item' && text === '#[cfg(test)]';
  // To a macro, any token may matter. `[a; 2]` is not `[a, 2]`.
  if (/^token_/.test(parent?.type ?? ''))
    return type === ',' && parent?.tokens.at(-2)?.type === ',';
  if (text === ';' && /^(array|vec)_/.test(parent?.type ?? '')) return false;
  return PUNCTUATION.has(type) && (type !== 'return' || parent?.type !== 'return_expression');
}

export function comparedAs(node: SyntaxNode): string | null {
  if (isMacroCall(node)) return 'macro_invocation';
  // Only a closure can lose its value to a semicolon and still compile.
  if (node.type === 'expression_statement' && node.parent?.parent?.type !== 'closure_expression')
    return null;
  return /^(parenthesized_expression|block|tail_statement)$/.test(node.type) ? null : node.type;
}

export function contentOf({ type, text }: SyntaxNode): string {
  const inside = text.replace(/^\w*#*["']|["']#*$/g, '').replaceAll('\r\n', '\n');
  if (type === 'raw_string_literal') return inside;
  return inside.replace(/\\(\n\s*|x\w\w|u\{\w+\}|.)/g, (_, next: string) =>
    /^[xu]/.test(next)
      ? String.fromCodePoint(Number.parseInt(next.replace(/[xu{}_]/g, ''), 16) % 0x110000 || 0)
      : (ESCAPES[next] ?? next.trim()),
  );
}

export function literal(node: SyntaxNode): string | null {
  // It comes and goes as `match` gives way to `?` or `if let`, so it is compared as a name.
  if (node.type === 'none') return '?None';
  if (/^(integer|float)_literal$/.test(node.type))
    return node.text.toLowerCase().replaceAll('_', '').replace(/\.$/, '.0');
  if (!node.type.endsWith('string_literal')) return null;
  return `${/^[bc]/.exec(node.text)?.[0] ?? ''}${JSON.stringify(contentOf(node))}`;
}
