// What Go's conditions and assertions say. A test asserts by naming the condition in which it fails.
import type { Claim } from '../constructs.js';
import type { SyntaxNode } from '../tree.js';
import { localsIn } from './names.js';
import { call, dotted, functionAround } from './nodes.js';

type Relation = Claim['relation'];

const FAILS = /^(Error|Errorf|Fatal|Fatalf|Fail|FailNow)$/;
/** Any other function of testify counts as precise. */
const TESTIFY: [RegExp, Relation][] = [
  [/^(Equal(Values)?|Exactly|Same)f?$/, 'equal'],
  [/^(NotNil|NotEmpty|NotZero)f?$/, 'exists'],
  [/^NotEqual(Values)?f?$/, 'differs'],
  [/^(IsType|Implements)f?$/, 'type'],
  [/^Lenf?$/, 'length'],
  [/^((Greater|Less)(OrEqual)?|Positive|Negative)f?$/, 'bound'],
  [/^NotPanicsf?$/, 'raises-nothing'],
];
const OF_TESTIFY =
  /^(No|Not)?(Equal|Error|Nil|True|False|Contains|Len|Empty|Zero|Panics|Greater|Less|In[DE]|Is|Exactly|Same|Elements|Regexp|JSON|Subset|Eventually)/;

/** Whether a node is the `*testing.T` of a test. */
export function isTester(node: SyntaxNode | undefined): boolean {
  if (!node) return false;
  const type = localsIn(node.root).get(node)?.parent?.field('type');
  return /^\*?testing\.(T|B|F|TB)$/.test(type?.text ?? '') || node.text.endsWith('.T()');
}

/** The method that a statement calls on its test, such as `Skip`. */
export function testerMethod({ type, children: [only] }: SyntaxNode): string {
  const callee = type === 'expression_statement' && only ? call(only)?.callee : undefined;
  return isTester(callee?.field('operand')) ? (callee?.field('field')?.text ?? '') : '';
}

export const fails = (statement: SyntaxNode): boolean => FAILS.test(testerMethod(statement));

/** An `if` whose block fails the test. */
export function isCheckingIf(node: SyntaxNode | null | undefined): boolean {
  return node?.field('consequence')?.children.some(fails) ?? false;
}

/** A call of testify, with its arguments but for the test. */
export function testifyCall(node: SyntaxNode): { name: string; args: SyntaxNode[] } | null {
  const { callee, args = [] } = call(node) ?? {};
  const [first = '', ...rest] = dotted(callee);
  const name = rest.at(-1);
  const isOfSuite = (): boolean =>
    OF_TESTIFY.test(name ?? '') &&
    node.parent?.type === 'expression_statement' &&
    node.root.text.includes('/testify/');
  if (!name || name === 'New' || isTester(callee?.field('operand'))) return null;
  if (!/^(assert|require)$/.test(first) && !isOfSuite()) return null;
  return { name, args: isTester(args[0]) ? args.slice(1) : args };
}

/** Whether the test passes if this part of a condition is false. */
function isNegated({ role, parent }: SyntaxNode): boolean {
  if (!parent) return false;
  if (role === 'condition') return isCheckingIf(parent);
  const operator = parent.field('operator')?.type ?? '';
  if (operator === '!') return !isNegated(parent);
  return /^(&&|\|\|)$/.test(operator) || parent.type === 'parenthesized_expression'
    ? isNegated(parent)
    : false;
}

/** Whether an error comes beside a result, so that its absence says nothing of that. */
function comesWithResult(error: SyntaxNode): boolean {
  const scope = error.ancestors().find(({ type }) => type === 'block');
  const last = scope
    ?.all('short_var_declaration', 'assignment_statement')
    .findLast((one) => one.end <= error.start && one.fields('left').at(-1)?.text === error.text);
  return /^err/i.test(error.text) && (last?.fields('left').length ?? 0) > 1;
}

function compared(relation: Relation, operands: SyntaxNode[]): Claim {
  const called = operands.map((one) => call(one)?.callee.text);
  const [subject] = operands.filter(({ type }) => type !== 'nil');
  if (subject && operands.some(({ type }) => type === 'nil')) {
    if (relation === 'equal' && comesWithResult(subject))
      return { relation: 'raises-nothing', operands };
    // An error or a panic has no class to check, so that there is one is a result.
    const isError =
      /err/i.test(subject.text) ||
      functionAround(subject)?.parent?.parent?.type === 'defer_statement';
    return { relation: relation === 'differs' && !isError ? 'exists' : 'other', operands };
  }
  if (called.includes('math.Abs')) return { relation: 'other', operands };
  if (called.includes('reflect.TypeOf')) return { relation: 'type', operands };
  const isEmpty = operands.some(
    ({ text }) => text === '""' || (text === '0' && called.includes('len')),
  );
  if (isEmpty && relation !== 'equal') return { relation: 'exists', operands };
  if (called.includes('len')) return { relation: isEmpty ? 'other' : 'length', operands };
  return { relation, operands };
}

export function claim(node: SyntaxNode): Claim {
  const { type, children, role, parent } = node;
  const [first = node] = children;
  const operator = node.field('operator')?.type ?? '';
  const negated = isNegated(node);
  if (role === 'value' && parent?.type === 'expression_case' && parent.parent?.field('value'))
    return { relation: 'equal', operands: [node] };
  if (type === 'parenthesized_expression' || (operator === '!' && negated)) return claim(first);
  if (operator === '&&' || operator === '||')
    return { relation: (operator === '&&') === negated ? 'any' : 'all', operands: children };
  if (operator === '==' || operator === '!=')
    return compared((operator === '==') === negated ? 'differs' : 'equal', children);
  if (/^[<>]=?$/.test(operator)) return compared('bound', children);
  if (negated || operator === '!') return { relation: 'other', operands: [node] };
  const { args = [] } = call(node) ?? {};
  if (args.length === 2 && /^(Deep)?Equal$/.test(dotted(node).at(-1) ?? ''))
    return compared('equal', args);
  return { relation: 'true', operands: [node] };
}

export function assertion(node: SyntaxNode): Claim | null {
  const precise = (operands: SyntaxNode[] = []): Claim => ({ relation: 'other', operands });
  if (node.type === 'comment') return node.parent?.parent ? precise() : null;
  if (fails(node))
    return isCheckingIf(node.parent?.parent) && node.parent?.role === 'consequence'
      ? null
      : precise();
  if (isCheckingIf(node)) return claim(node.field('condition') ?? node);

  const { name = '', args = call(node)?.args ?? [] } = testifyCall(node) ?? {};
  const [first] = args;
  // A helper that is given the test, and gives nothing back, asserts on its behalf.
  if (!name)
    return isTester(first) && args[1] && node.parent?.type === 'expression_statement'
      ? precise(args.slice(1))
      : null;
  if (first && /^NoErrorf?$/.test(name) && comesWithResult(first))
    return { relation: 'raises-nothing', operands: [first] };
  if (first && /^Truef?$/.test(name)) return claim(first);
  const relation = TESTIFY.find(([pattern]) => pattern.test(name))?.[1];
  return relation ? compared(relation, args.slice(0, 2)) : precise(args);
}
