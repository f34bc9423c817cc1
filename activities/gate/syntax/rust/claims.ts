// What Rust's conditions and assertions say.
import { comparing, type Measure, OPERATORS } from '../comparisons.js';
import type { Claim, Constructs } from '../constructs.js';
import type { Claims, Testing } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { chain, lastOf, ownParts } from './nodes.js';

type Relation = Claim['relation'];

export const ASSERTS = /assert|^(check|verify|compile_fail|unwrap_err|expect_err)$/;
const HELPERS = /^(common|utils?|support|helpers?)$/;
const MEASURES = new Map<string, Measure>([
  ['abs', 'distance'],
  ['len', 'length'],
]);
const METHODS: Record<string, Relation> = {
  ...{ is_some: 'exists', is_ok: 'type', contains: 'among', contains_key: 'among' },
  ...{ is_none: 'other', is_err: 'other', is_empty: 'other', matches: 'other' },
};

export const call: Constructs['call'] = (node) => {
  const [callee, list] = /^(call_expression|macro_invocation)$/.test(node.type)
    ? node.children
    : [];
  return callee && list ? { callee, args: list.children } : null;
};

const calledBy = (node: SyntaxNode): string => (call(node) ? lastOf(node) : '');

const compared = comparing((operand) =>
  operand.type === 'none' ? 'null' : MEASURES.get(calledBy(operand)),
);

export function claim(node: SyntaxNode): Claim {
  const { type, children } = node;
  const [first = node] = children;
  if (/^(parenthesized_expression|(return|tail)_statement)$/.test(type) && first !== node)
    return claim(first);
  if (type === 'match_pattern' && first !== node) return claim(first);
  if (type === 'or_pattern') return { relation: 'any', operands: children };
  if (/^(match|or)_pattern$/.test(node.parent?.type ?? '') && node.role !== 'condition')
    return { relation: 'equal', operands: [node] };
  if (type === 'unary_expression' && node.text.startsWith('!'))
    return { relation: calledBy(first) === 'is_empty' ? 'length' : 'other', operands: children };

  const relation = type === 'binary_expression' && OPERATORS[node.field('operator')?.type ?? ''];
  if (relation === 'all' || relation === 'any') return { relation, operands: children };
  if (relation) return compared(relation, children);
  const { callee, args = [] } = call(node) ?? {};
  const method = Object.hasOwn(METHODS, calledBy(node)) ? METHODS[calledBy(node)] : undefined;
  const isOfReceiver = method === 'among' || method === 'type';
  const operands = isOfReceiver ? [...args, callee?.field('value') ?? node] : [node];
  return { relation: method ?? 'true', operands };
}

export function assertion(node: SyntaxNode): Claim | null {
  const precise: Claim = { relation: 'other', operands: [] };
  const isStatement = node.parent?.type.endsWith('_statement');
  if (node.type === 'raise_statement') return precise;
  if (node.type === 'attribute_item') return lastOf(node) === 'should_panic' ? precise : null;
  // A macro of the project's own, or a function that all the tests share, may check anything.
  if (node.type === 'macro_invocation') return isStatement ? precise : null;

  const [name, args = []] = [calledBy(node), call(node)?.args];
  const kind = /^(?:debug_|prop_)?assert(|_eq|_ne)$/.exec(name)?.[1];
  if (kind === '' && args[0]) return claim(args[0]);
  if (kind) return compared(kind === '_eq' ? 'equal' : 'differs', args.slice(0, 2));
  if (name && isStatement && chain(node).some((part) => HELPERS.test(part))) return precise;
  return ASSERTS.test(name) ? { relation: 'other', operands: args } : null;
}

/** The message of an assertion is no part of its claim. */
export const claims: Testing['claims'] = (statement, form) => {
  function of({ relation, operands }: Claim, whole: string): Claims {
    const forms = operands.map(form);
    if (relation === 'equal') return { made: [forms.sort().join(' == ')], implied: [] };
    if (relation !== 'all') return { made: [whole], implied: [] };
    return { made: operands.flatMap((one) => of(claim(one), form(one)).made), implied: [] };
  }
  const [inner = statement] = ownParts(statement);
  const [first, second] = inner.type === 'call_expression' ? (call(inner)?.args ?? []) : [];
  if (first && lastOf(inner) === 'assert') return of(claim(first), form(first));
  if (first && second && lastOf(inner) === 'assert_eq')
    return of({ relation: 'equal', operands: [first, second] }, '');
  return { made: [form(call(inner) ? inner : statement)], implied: [] };
};
