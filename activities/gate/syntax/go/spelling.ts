// The ways of writing Go that mean the same, and the comments that mean something.
import type { Value } from '../constructs.js';
import type { Language } from '../language.js';
import type { SyntaxNode } from '../tree.js';
import { outermostName } from './nodes.js';

const WRAPPER = /^(expression_list|literal_element|(var|import)_spec_list)$/;
/** On its first line, and outside any function that it returns. */
const RETURNS_AN_ERROR =
  /^(?:(?!\bfunc\b).)*\b(errors\.(New|Wrap\w*)\(|\w+\.Errorf\(|[eE]rr[A-Z]\w*$)/;
const DIRECTIVE = /^\/\/(go:\w|export |line | *\+build )/;

/** To panic, or to return a new error, is Go's way to raise. */
export const reshape: Language['reshape'] = (type, text, parent) => {
  if (WRAPPER.test(type) || (type === 'statement_list' && parent.type === 'block')) return null;
  const raises =
    (type === 'return_statement' && RETURNS_AN_ERROR.test(text)) ||
    (type === 'expression_statement' && text.startsWith('panic('));
  return raises ? 'raise_statement' : type;
};

/** Also an example's expected output, and the C code above `import "C"`. */
export function isDirective(comment: SyntaxNode): boolean {
  const { text, parent, root, end } = comment;
  if (DIRECTIVE.test(text)) return true;
  if (parent === root)
    return /^(\r?\n\/\/.*)*\r?\nimport "C"/.test(root.text.slice(end - root.start));
  if (parent?.parent?.parent !== root || !outermostName(comment).startsWith('Example'))
    return false;
  return /^\/[/*]\s*(unordered )?output:/i.test(text) || parent.children.at(-1)?.type === 'comment';
}

export function isLayout({ type, parent }: SyntaxNode): boolean {
  if (type === ';') return parent?.type !== 'for_clause';
  return (
    /^([(){},\s\0]|else|const|var|import|empty_statement)$/.test(type) ||
    (type === 'type' && parent?.type === 'type_declaration')
  );
}

export function comparedAs({ type, parent, children }: SyntaxNode): string | null {
  if (/^(parenthesized_\w+|(const|var|type|import)_declaration)$/.test(type)) return null;
  // Under `iota`, a constant's place in its group is part of its value.
  const counts = type === 'const_spec' && parent && /\biota\b/.test(parent.text);
  return counts ? `${type} ${parent.children.findIndex((one) => one.children === children)}` : type;
}

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '"': '"', '\\': '\\' };

export function value({ type, text }: SyntaxNode): Value | undefined {
  if (/^(int|float)_literal$/.test(type))
    return Number(text.replaceAll('_', '').replace(/^0(?=\d+$)/, '0o'));
  if (type === 'raw_string_literal') return text.slice(1, -1).replaceAll('\r', '');
  if (type === 'interpreted_string_literal' || type === 'rune_literal')
    return text.slice(1, -1).replace(/\\(.)/g, (all, next: string) => ESCAPES[next] ?? all);
  return type === 'nil' ? null : type === 'true' || type === 'false' ? type === 'true' : undefined;
}

export function literal(node: SyntaxNode): string | null {
  const { type, text } = node;
  if (type === 'comment') return JSON.stringify(text.replaceAll('\r', '').trim());
  if (/^(int|float)_literal$/.test(type)) return text.toLowerCase().replaceAll('_', '');
  if (!type.endsWith('string_literal')) return null;
  // Any other escape stays as it is written, so that `"\x41"` is not the raw `\x41`.
  const isPlain = type.startsWith('raw') || !/\\[^ntr"]/.test(text);
  return isPlain ? JSON.stringify(value(node)) : text;
}
