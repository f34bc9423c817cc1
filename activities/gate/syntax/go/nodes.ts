import type { Constructs } from '../constructs.js';
import type { Defined, Language } from '../language.js';
import type { SyntaxNode } from '../tree.js';

export const FUNCTIONS = ['function_declaration', 'method_declaration', 'func_literal'];
export const CASE = /^(expression|type|default|communication)_case$/;
const DECLARATION = /^(const|var|type|import)_declaration$/;
const SPEC = /^(const|var|type|import)_(spec|alias)$/;

/** The names along `a.b().c[0].d`. The first is empty if the chain starts with no name. */
export function dotted(node: SyntaxNode | undefined): string[] {
  switch (node?.type) {
    case 'selector_expression':
    case 'qualified_type':
      return [...dotted(node.children[0]), node.children[1]?.text ?? ''];
    case 'call_expression':
    case 'index_expression':
    case 'parenthesized_expression':
      return dotted(node.children[0]);
    default:
      return [node?.type.endsWith('identifier') ? node.text : ''];
  }
}

export const call: Constructs['call'] = (node) => {
  const [callee, list] = [node.field('function'), node.field('arguments')];
  return callee && list ? { callee, args: list.children } : null;
};

export function functionAround(node: SyntaxNode): SyntaxNode | undefined {
  return node.ancestors().find(({ type }) => FUNCTIONS.includes(type));
}

/** The name of the top-level function that holds a node. */
export function outermostName(node: SyntaxNode): string {
  return (node.ancestors().at(-2) ?? node).field('name')?.text ?? '';
}

function members(node: SyntaxNode): SyntaxNode[] | null {
  return DECLARATION.test(node.type) && node.tokens[1]?.type === '(' ? node.children : null;
}

/** A declaration of one thing, without its keyword. */
export function specOf(node: SyntaxNode): SyntaxNode {
  return (DECLARATION.test(node.type) && !members(node) && node.children[0]) || node;
}

export const groups: NonNullable<Language['groups']> = {
  members,
  textIn(declaration, group) {
    const spec = specOf(declaration);
    const keyword = SPEC.exec(spec.type)?.[1];
    if (!group) return keyword ? `${keyword} ${spec.text}` : spec.text;
    return group.type === `${keyword}_declaration` ? spec.text : null;
  },
};

/** A file's declarations, out of their groups, and its directives. */
export function declarationsOf(root: SyntaxNode): SyntaxNode[] {
  return root.children
    .filter(({ type }) => type !== 'package_clause')
    .flatMap((node) => members(node) ?? node);
}

/** The fields of a struct or the methods of an interface, if the type is at the top of its file. */
function bodyOf(spec: SyntaxNode): SyntaxNode | undefined {
  const type = spec.parent?.parent === spec.root ? spec.field('type') : undefined;
  if (type?.type === 'struct_type') return type.children[0];
  return type?.type === 'interface_type' ? type : undefined;
}

export function defines(declaration: SyntaxNode): Defined | null {
  const node = specOf(declaration);
  const name = node.field('name')?.text;
  if (!name || name === '_') return null;
  if (/^(function|method)_declaration$/.test(node.type)) {
    const [receiver] = node.field('receiver')?.all('type_identifier') ?? [];
    return { kind: 'function', name, body: node.field('body'), receiver };
  }
  if (/^type_(spec|alias)$/.test(node.type)) return { kind: 'class', name, body: bodyOf(node) };
  const isMember =
    /^(field_declaration|method_elem)$/.test(node.type) && isBlock(node.parent ?? node);
  return isMember || /^(const|var)_spec$/.test(node.type) ? { kind: 'constant', name } : null;
}

export function isBlock(node: SyntaxNode): boolean {
  const { type, role, parent } = node;
  if (type === 'block' || type === 'statement_list' || role === 'alternative') return true;
  if (type !== 'field_declaration_list' && type !== 'interface_type') return CASE.test(type);
  const spec = type === 'interface_type' ? parent : parent?.parent;
  return spec?.type === 'type_spec' && bodyOf(spec) === node;
}

/** The statement and every node in its header. */
export function partsOf(statement: SyntaxNode): SyntaxNode[] {
  return statement.walk((node) => !isBlock(node));
}

export function statementsUnder(parent: SyntaxNode): { label: string; node: SyntaxNode }[] {
  if (!parent.parent) {
    const all = declarationsOf(parent);
    return all.map((node) => ({
      label: 'body',
      node: node.type === 'import_declaration' ? specOf(node) : node,
    }));
  }
  const blocks =
    parent.type === 'block'
      ? [parent]
      : partsOf(parent).flatMap(({ children }) => children.filter(isBlock));
  return blocks.flatMap((block) => {
    const isClause = block.type === 'if_statement' || CASE.test(block.type);
    const label = isClause ? 'clause' : block.role === 'alternative' ? 'else' : 'body';
    const nodes = isClause ? [block] : block.children;
    return nodes.filter(({ type }) => type !== 'empty_statement').map((node) => ({ label, node }));
  });
}
