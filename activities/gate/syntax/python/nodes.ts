import type { Defined } from '../language.js';
import type { SyntaxNode } from '../tree.js';

/** The names along `a.b().c[0].d`. The first is empty if the chain starts with no name. */
export function dotted(node: SyntaxNode | undefined): string[] {
  switch (node?.type) {
    case 'attribute':
      return [...dotted(node.field('object')), node.field('attribute')?.text ?? ''];
    case 'subscript':
    case 'call':
    case 'decorator':
    case 'parenthesized_expression':
      return dotted(node.children[0]);
    default:
      return [node?.type === 'identifier' ? node.text : ''];
  }
}

export function lastOf(node: SyntaxNode | undefined): string {
  return dotted(node).at(-1) ?? '';
}

/** The decorators of a function or class, given with or without them. */
export function decoratorsOf(node: SyntaxNode): SyntaxNode[] {
  const whole = node.role === 'definition' ? node.parent : node;
  return whole?.children.filter(({ type }) => type === 'decorator') ?? [];
}

/** The nearest function or class around a node. */
export function scopeOf(node: SyntaxNode): SyntaxNode | undefined {
  return node.ancestors().find(({ type }) => /^(function|class)_definition$/.test(type));
}

export function defines(node: SyntaxNode): Defined | null {
  const inner = node.type === 'decorated_definition' ? node.field('definition') : node;
  if (inner?.type === 'function_definition' || inner?.type === 'class_definition') {
    const kind = inner.type === 'class_definition' ? 'class' : 'function';
    return { kind, name: inner.field('name')?.text ?? '', body: inner.field('body') };
  }
  const [assignment] = node.type === 'expression_statement' ? node.children : [];
  const target = assignment?.type === 'assignment' ? assignment.field('left') : undefined;
  return target?.type === 'identifier' ? { kind: 'constant', name: target.text } : null;
}

const CLAUSE = /^(elif|else|except|except_group|finally)_clause$/;

export function isBlock({ type }: SyntaxNode): boolean {
  return type === 'block' || CLAUSE.test(type);
}

/** The statement and every node in its header. */
export function partsOf(statement: SyntaxNode): SyntaxNode[] {
  return statement.walk((node) => !isBlock(node));
}

/** The dotted name of each function that a statement's header calls. */
export function callsIn(statement: SyntaxNode): string[][] {
  return partsOf(statement)
    .filter(({ type }) => type === 'call')
    .map(dotted);
}

export function withoutParentheses(node: SyntaxNode): SyntaxNode {
  const [inner] = node.type === 'parenthesized_expression' ? node.children : [];
  return inner ? withoutParentheses(inner) : node;
}

const GROUP =
  /^(pattern_list|expression_list|tuple|list|parenthesized_expression|(tuple|list|list_splat|dictionary_splat)_pattern)$/;

/** Whether a name, an attribute or an item is assigned to or deleted. */
export function isTarget({ parent, role }: SyntaxNode): boolean {
  if (!parent) return false;
  if (GROUP.test(parent.type)) return isTarget(parent);
  if (role === 'left') return /assignment$|^for_/.test(parent.type);
  if (role === 'name') return /^(named_expression|\w+_definition)$/.test(parent.type);
  return /^(as_pattern_target|delete_statement)$/.test(parent.type);
}
