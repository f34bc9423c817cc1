import type { Constructs } from '../constructs.js';
import type { SyntaxNode } from '../tree.js';

export const FUNCTIONS = [
  ...['function_declaration', 'generator_function_declaration', 'method_definition'],
  ...['function_expression', 'generator_function', 'arrow_function'],
];
/** Each has the value of the expression in it. */
const WRAPPER = /^((parenthesized|as|satisfies|non_null)_expression|type_assertion)$/;
const NAME = /identifier$|^(this|super|import|meta_property)$/;
const HAS_BODY = /^(if|for|for_in|while|do|with)_statement$|^else_clause$|^switch_(case|default)$/;

export const isFunction = (node?: SyntaxNode | null): boolean =>
  FUNCTIONS.includes(node?.type ?? '');

export const isTypeScript = ({ root }: SyntaxNode): boolean => /tsx?$/.test(root.role ?? '');
export const isDeclarationFile = ({ root }: SyntaxNode): boolean => /^\.d\./.test(root.role ?? '');

export const hasToken = (node: SyntaxNode, type: string): boolean =>
  node.tokens.some((token) => token.type === type);

/** Remembers the answer for each node. */
export function cached<T>(answer: (node: SyntaxNode) => T): (node: SyntaxNode) => T {
  const known = new WeakMap<SyntaxNode, T>();
  return (node) => {
    if (!known.has(node)) known.set(node, answer(node));
    return known.get(node) as T;
  };
}

/** Gives every body a block, every arrow function a list of parameters, and a method its decorators. */
export function regroup(node: SyntaxNode): void {
  if (HAS_BODY.test(node.type)) {
    const body = node.children.filter(
      ({ role }) => role === 'body' || role === 'consequence' || node.type === 'else_clause',
    );
    if (body.length > 1 || body[0]?.type !== 'statement_block')
      node.enclose(body, 'statement_block');
  }
  const only = node.type === 'arrow_function' && node.field('parameter');
  if (only) {
    only.role = 'parameters';
    node.enclose([only], 'formal_parameters');
  }
  let run: SyntaxNode[] = [];
  for (const member of node.type === 'class_body' ? [...node.children] : []) {
    run.push(member);
    if (member.type === 'decorator') continue;
    if (run.length > 1) node.enclose(run, 'decorated');
    run = [];
  }
}

/** Without the parentheses and type assertions around it. */
export function inner(node: SyntaxNode): SyntaxNode {
  const inside =
    WRAPPER.test(node.type) && node.children.at(node.type === 'type_assertion' ? -1 : 0);
  return inside ? inner(inside) : node;
}

/** With them. */
export function outer(node: SyntaxNode): SyntaxNode {
  return node.parent && WRAPPER.test(node.parent.type) ? outer(node.parent) : node;
}

/** What an `export` or decorators stand before. */
export function declared(node: SyntaxNode): SyntaxNode {
  return (/^(export_statement|decorated)$/.test(node.type) && node.children.at(-1)) || node;
}

/** The expression of a statement that has nothing else, without any `await`. */
export function expressionOf(statement: SyntaxNode): SyntaxNode | undefined {
  const only = statement.type === 'expression_statement' ? statement.children[0] : undefined;
  return only && inner(only.type === 'await_expression' ? (only.children[0] ?? only) : only);
}

export const call: Constructs['call'] = (node) => {
  if (node.type !== 'call_expression' && node.type !== 'new_expression') return null;
  const [callee, list] = [
    node.field('function') ?? node.field('constructor'),
    node.field('arguments'),
  ];
  const args = list?.type === 'arguments' ? list.children : list ? [list] : [];
  return callee ? { callee, args } : null;
};

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', '\n': '' };

/** The value of a string, or of a template that has no `${}`. */
export function textOf(node?: SyntaxNode): string | undefined {
  if (node?.type !== 'string' && node?.type !== 'template_string') return undefined;
  if (node.children.some(({ type }) => type === 'template_substitution')) return undefined;
  return node.text
    .slice(1, -1)
    .replace(/\r\n?/g, '\n')
    .replace(/\\(.)/gs, (escaped, next: string) =>
      /[\\bfrv\dxu]/.test(next) ? escaped : (ESCAPES[next] ?? next),
    );
}

/** The name of a property, however it is written. */
export function keyOf(member: SyntaxNode): string {
  const key = member.field('key') ?? member.field('name') ?? member.field('property') ?? member;
  return textOf(key) ?? key.text;
}

/** The module that a `require` or an awaited `import` asks for. */
export function requiredBy(node: SyntaxNode): string | undefined {
  const awaited = node.type === 'await_expression' && node.children[0];
  const { callee, args } = call(awaited || node) ?? {};
  return callee?.text === (awaited ? 'import' : 'require') ? textOf(args?.[0]) : undefined;
}

/** The node before the last link of `a.b().c[0]`. */
export function linkBefore(node: SyntaxNode): SyntaxNode | undefined {
  if (/^(await_expression|decorator)$/.test(node.type)) return node.children[0];
  const before = call(node)?.callee ?? node.field('object');
  return before && inner(before);
}

/** The names along `a.b().c[0].d`. The first is empty if the chain starts with no name. */
export function chain(wrapped: SyntaxNode): string[] {
  const node = inner(wrapped);
  const module = requiredBy(node);
  if (module) return [module.replace(/^node:/, '')];
  const before = node.type === 'sequence_expression' ? node.children.at(-1) : linkBefore(node);
  if (!before) return [NAME.test(node.type) ? node.text : ''];
  return node.type === 'member_expression' ? [...chain(before), keyOf(node)] : chain(before);
}

/** The targets of `a = b = value`, the outermost first, and the value. */
export function assigned(wrapped: SyntaxNode): { targets: SyntaxNode[]; value: SyntaxNode } {
  const node = inner(wrapped);
  const isBinding = /^(assignment_expression|variable_declarator)$/.test(node.type);
  const [target, right] = [node.children[0], node.field('right') ?? node.field('value')];
  if (!isBinding || !target) return { targets: [], value: node };
  const { targets, value } = right ? assigned(right) : { targets: [], value: target };
  return { targets: [target, ...targets], value };
}

/** The names that a pattern such as `{ a, b: [c] }` binds. */
export function boundBy(node?: SyntaxNode): SyntaxNode[] {
  if (!node) return [];
  if (/^(identifier|shorthand_property_identifier_pattern)$/.test(node.type)) return [node];
  if (/^((array|object|rest)_pattern|formal_parameters)$/.test(node.type))
    return node.children.flatMap(boundBy);
  if (node.type === 'pair_pattern') return boundBy(node.field('value'));
  return boundBy(node.field('pattern') ?? node.field('left'));
}
