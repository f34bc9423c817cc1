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
