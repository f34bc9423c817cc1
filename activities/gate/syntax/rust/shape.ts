// Rebuilds the grammar's tree so that an item holds its attributes, and each way out of a function
// is a statement of its own kind, whether or not it says `return`.
import { SyntaxNode } from '../tree.js';
import { DECLARATION, isMacroCall, lastOf } from './nodes.js';

const HOLDS_BLOCKS = /^((if|match|for|while|loop)_expression|(unsafe_)?block)$/;
const PANICS = /^(panic|unreachable|todo|unimplemented|bail)$/;

interface Shape {
  type: string;
  parts: SyntaxNode[];
}

/** `Err(error)` only passes an error on, as `?` does. */
function leavingWith(value: SyntaxNode | undefined): string {
  const error = value?.field('function')?.text === 'Err' && value.field('arguments')?.children[0];
  return error && error.type !== 'identifier' ? 'raise_statement' : 'return_statement';
}

function asStatement(node: SyntaxNode, isResult: boolean): Shape {
  const [inner = node, ...end] = node.type === 'expression_statement' ? node.tokens : [];
  if (inner.type === 'return_expression')
    return { type: leavingWith(inner.children[0]), parts: [...inner.tokens, ...end] };
  if (/^(break|continue)_expression$/.test(inner.type))
    return { type: 'jump_statement', parts: [...inner.tokens, ...end] };

  const parts = [inner, ...end];
  if (isMacroCall(inner) && PANICS.test(lastOf(inner))) return { type: 'raise_statement', parts };
  if (end.length > 0) return { type: 'expression_statement', parts };
  return { type: isResult ? leavingWith(inner) : 'tail_statement', parts };
}

/** Values that are written out, though they look like names and calls. */
function asValue(node: SyntaxNode): Shape {
  const [callee, list] = [node.field('function'), node.field('arguments')];
  if (node.type === 'identifier' && node.text === 'None') return { type: 'none', parts: [] };
  if (callee?.text === 'vec' && list && isMacroCall(node))
    return { type: 'vec_expression', parts: list.tokens };
  const text = callee?.field('value');
  if (text?.type.endsWith('string_literal') && /^(to_string|to_owned|into)$/.test(lastOf(node)))
    return { type: `${lastOf(node)}_literal`, parts: [text] };
  return { type: node.type, parts: node.tokens };
}

/** Whether the value of a part is what its function returns, given whether that of the whole is. */
function givesResult(whole: SyntaxNode, part: SyntaxNode, isResult: boolean): boolean {
  if (whole.type === 'function_item') return part.role === 'body' && !!whole.field('return_type');
  if (!isResult) return false;
  if (whole.type === 'if_expression') return part.role !== 'condition';
  if (whole.type === 'match_block') return true;
  const passesOn = /^(block|unsafe_block|else_clause|match_(expression|arm))$/.test(whole.type);
  return passesOn && part === whole.children.at(-1) && !part.text.endsWith(';');
}

/** An `if` or a loop is its own statement. A formatter adds and drops the braces of arms and closures. */
function unwrapped(node: SyntaxNode): SyntaxNode {
  const [only, second] = node.type === 'expression_statement' ? node.tokens : node.children;
  if (!only || second) return node;
  if (node.type === 'expression_statement') return HOLDS_BLOCKS.test(only.type) ? only : node;
  const isValue = /^(match_arm|closure_expression)$/.test(node.parent?.type ?? '');
  const isExpression = !DECLARATION.test(only.type) && !only.text.endsWith(';');
  return node.type === 'block' && isValue && isExpression ? unwrapped(only) : node;
}

export function rebuild(root: SyntaxNode, text: string): SyntaxNode {
  const named = new Set(root.walk());

  function build(
    given: SyntaxNode,
    parent: SyntaxNode | null,
    attributes: SyntaxNode[],
    isResult: boolean,
  ): SyntaxNode {
    const node = unwrapped(given);
    const isStatement =
      (parent?.type === 'block' || (parent?.type === 'match_arm' && isResult)) &&
      named.has(node) &&
      !DECLARATION.test(node.type) &&
      !HOLDS_BLOCKS.test(node.type);
    const { type, parts } = isStatement ? asStatement(node, isResult) : asValue(node);

    const { start, line } = attributes[0] ?? node;
    const role = parent?.type.endsWith('_statement') ? null : given.role;
    const copy = new SyntaxNode(text, type, role, parent, start, node.end, line, node.endLine);
    const add = (part: SyntaxNode, own: SyntaxNode[] = []): void => {
      const child = build(part, copy, own, !isStatement && givesResult(node, part, isResult));
      copy.tokens.push(child);
      if (named.has(part)) copy.children.push(child);
    };
    for (const attribute of attributes) add(attribute);

    const pending: SyntaxNode[] = [];
    for (const part of parts) {
      if (part.type === 'attribute_item') pending.push(part);
      else if (part.tokens.length > 0 && type !== 'match_arm') add(part, pending.splice(0));
      else for (const one of [...pending.splice(0), part]) add(one);
    }
    return copy;
  }
  return build(root, null, [], false);
}
