// The ways of writing Python that mean the same, and that formatters choose between.
import type { SyntaxNode } from '../tree.js';
import { fieldKindOf } from './inert.js';

const PUNCTUATION = new Set(['(', ')', ',', ';', '->']);
const TYPES: Record<string, string | null> = {
  parenthesized_expression: null,
  block: null,
  expression_list: 'tuple',
  pattern_list: 'tuple',
  tuple_pattern: 'tuple',
  typed_parameter: null,
  typed_default_parameter: 'default_parameter',
};

/** The colon of a dataclass's field stands for what its annotation does. */
function fieldAt({ type, parent }: SyntaxNode): string | null {
  return type === ':' && parent?.type === 'assignment' ? fieldKindOf(parent) : null;
}

export function isLayout(node: SyntaxNode): boolean {
  const { type, parent } = node;
  if (node.role === 'superclasses') return node.children.every(({ text }) => text === 'object');
  if (type === ':') return parent?.type !== 'slice' && !fieldAt(node);
  // `a[1,]` is indexed by a tuple.
  if (type === ',' && parent?.type === 'subscript') return parent.children.length > 2;
  return PUNCTUATION.has(type);
}

export function comparedAs(node: SyntaxNode): string | null {
  const hasComma = node.tokens.some(({ type }) => type === ',');
  if (node.type === 'tuple_pattern' && node.children.length === 1 && !hasComma) return null;
  const type = TYPES[node.type];
  return type === undefined ? node.type : type;
}

/** The value of a string, with its escapes and its `{fields}` written in one way. */
export function contentOf(node: SyntaxNode): string {
  if (node.type === 'concatenated_string') return node.children.map(contentOf).join('');
  const [open, close] = [node.children[0]?.text ?? '', node.children.at(-1)?.text ?? ''];
  const quotes = close.replace(/^\\+/, '').length;
  const text = node.text.slice(open.length, -quotes).replace(/\r\n?/g, '\n');
  if (/r/i.test(open)) return text.replaceAll('\\', '\\\\');
  const plain: Record<string, string> = { '\n': '', "'": "'", '"': '"', n: '\n', t: '\t' };
  return text.replace(
    /\\([\s\S])/g,
    (escaped, next: string) =>
      plain[next] ?? (/[\\abfrv0-7xNuU]/.test(next) ? escaped : `\\${escaped}`),
  );
}

export function literal(node: SyntaxNode): string | null {
  if (node.type === ':') return fieldAt(node) && `"${fieldAt(node)}"`;
  if (node.type === 'integer' || node.type === 'float') {
    const digits = node.text.toLowerCase().replaceAll('_', '');
    return digits.replace(/^\./, '0.').replace(/\.(?!\d)/, '.0');
  }
  if (node.type === 'string_content') return JSON.stringify(node.text.replace(/\r\n?/g, '\n'));
  if (node.type === 'string_start') return node.text.toLowerCase().replace(/['"]+/, '"');
  if (node.type === 'string_end') return node.text.replace(/['"]+/, '"');
  if (node.type === 'format_specifier') return JSON.stringify(node.text);
  // `f"{a = }"` prints the text of its expression.
  if (node.type === 'interpolation' && node.tokens.some(({ type }) => type === '='))
    return node.text;
  if (node.type !== 'string' && node.type !== 'concatenated_string') return null;

  const starts = node.all('string_start').map(({ text }) => text.toLowerCase());
  const hasFields = /[{}]/.test(node.text);
  if (starts.some((start) => start.includes('t') || (hasFields && start.includes('f'))))
    return null;
  return `${starts[0]?.includes('b') ? 'b' : ''}${JSON.stringify(contentOf(node))}`;
}
