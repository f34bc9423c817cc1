// Python's assertions, in a form that tells when a new one says at least as much as an old one.
import type { Claims, Testing } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { ASSERTS, call, METHOD_OPERATORS } from './claims.js';
import { decoratorsOf, lastOf, partsOf, withoutParentheses } from './nodes.js';

type Form = (node: SyntaxNode) => string;

const only = (claim: string, implied: string[] = []): Claims => ({ made: [claim], implied });
const together = (all: Claims[]): Claims => ({
  made: all.flatMap(({ made }) => made),
  implied: all.flatMap(({ implied }) => implied),
});
const argumentsOf = (node: SyntaxNode): SyntaxNode[] => call(node)?.args ?? [];

/** Spells `a[key]` and `len(a)` in a way that can also be built from the form of `a`. */
function term(wrapped: SyntaxNode, form: Form): string {
  const node = withoutParentheses(wrapped);
  const [value, key, more] = node.children;
  if (node.type === 'subscript' && value && key && !more)
    return `${term(value, form)}[${form(key)}]`;
  const [measured] = node.type === 'call' && value?.text === 'len' ? argumentsOf(node) : [];
  return measured ? `len(${term(measured, form)})` : form(node);
}

const equal = (a: string, b: string): string => [a, b].sort().join(' == ');

/** What follows if something equals a value that is written out. */
function knownOf(subject: string, value: SyntaxNode, form: Form): string[] {
  if (!/^(dictionary|list|tuple|string|integer|float|true|false)$/.test(value.type)) return [];
  const isFalse = /^(\W*|[0.]+|False)$/.test(value.text);
  const known = [`${subject} is not None`, isFalse ? `not ${subject}` : subject];
  if (
    !/^(dictionary|list|tuple)$/.test(value.type) ||
    value.children.some(({ type }) => /splat/.test(type))
  )
    return known;

  const items = value.children.flatMap((item, index) => {
    const [key, inner = item] = item.type === 'pair' ? item.children : [];
    const part = `${subject}[${key ? form(key) : index}]`;
    return [
      equal(part, form(inner)),
      `${form(key ?? item)} in ${subject}`,
      ...knownOf(part, inner, form),
    ];
  });
  return [...known, equal(`len(${subject})`, String(value.children.length)), ...items];
}

function compared(left: SyntaxNode, operator: string, right: SyntaxNode, form: Form): Claims {
  const [a, b] = [term(left, form), term(right, form)];
  if (operator === '==')
    return only(equal(a, b), [...knownOf(a, right, form), ...knownOf(b, left, form)]);
  const implied = operator === 'is' ? [equal(a, b), ...knownOf(a, right, form)] : [];
  return only(`${a} ${operator} ${b}`, implied);
}

function ofCondition(wrapped: SyntaxNode, form: Form): Claims {
  const node = withoutParentheses(wrapped);
  const [left, right, more] = node.children;
  if (node.field('operator')?.type === 'and')
    return together(node.children.map((part) => ofCondition(part, form)));
  if (node.type === 'not_operator' && left) return only(`not ${term(left, form)}`);
  if (node.type !== 'comparison_operator' || !left || !right || more) return only(term(node, form));
  return compared(left, node.field('operators')?.type ?? '', right, form);
}

function ofCall(call: SyntaxNode, form: Form): Claims {
  const name = lastOf(call);
  const [first, second, ...rest] = argumentsOf(call);
  const operator = METHOD_OPERATORS[name];
  if (!first) return only(form(call));
  if (operator && second) return compared(first, operator, second, form);
  if (name === 'assertTrue') return ofCondition(first, form);
  if (name === 'assertFalse') return only(`not ${term(first, form)}`);
  if (name === 'assertIsNone') return only(`${term(first, form)} is None`);
  if (name === 'assertIsNotNone') return only(`${term(first, form)} is not None`);

  const kind = /^(?:assert)?(raises|warns)(?:Regex)?$/i.exec(name)?.[1]?.toLowerCase();
  if (!kind) return only(form(call));
  const said = [first, second ?? [], rest].flat().map((part) => form(part.field('value') ?? part));
  const inWith = call.ancestors().some(({ type }) => type === 'with_item');
  return only(`${kind} ${said.join(' ')}`, inWith ? [`${kind} ${said[0]}`] : []);
}

const isAssertion = (node: SyntaxNode): boolean =>
  node.type === 'call' && ASSERTS.test(lastOf(node));

export const claims: Testing['claims'] = (statement, form) => {
  const [first] = statement.children;
  if (statement.type === 'assert_statement' && first) return ofCondition(first, form);
  const isDirect =
    statement.type === 'with_statement' || (first !== undefined && isAssertion(first));
  const calls = isDirect ? partsOf(statement).filter(isAssertion) : [];
  return calls.length > 0
    ? together(calls.map((call) => ofCall(call, form)))
    : only(form(statement));
};

export const rowsOf: Testing['rowsOf'] = (test) => {
  const positional = (call: SyntaxNode): SyntaxNode[] =>
    argumentsOf(call).filter(({ type }) => type !== 'keyword_argument');
  const tables = decoratorsOf(test)
    .filter((decorator) => lastOf(decorator) === 'parametrize')
    .map((decorator) => positional(decorator.children[0] ?? decorator)[1]);
  if (!tables.every((table) => table?.type === 'list' || table?.type === 'tuple')) return null;

  return tables
    .flatMap((table) => table?.children ?? [])
    .map((row) => {
      if (lastOf(row) === 'param') return positional(row);
      return row.type === 'tuple' ? row.children : [row];
    });
};
