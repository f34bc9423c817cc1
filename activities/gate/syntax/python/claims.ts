// What Python's conditions and assertions say.
import { comparing, type Measure } from '../comparisons.js';
import type { Claim, Constructs } from '../constructs.js';
import type { SyntaxNode } from '../tree.js';
import { dotted } from './nodes.js';

type Relation = Claim['relation'];

const OPERATORS: Record<string, Relation> = {
  '==': 'equal',
  is: 'equal',
  in: 'among',
  'not in': 'other',
  '!=': 'differs',
  'is not': 'differs',
};
const FUNCTIONS: Record<string, Measure & Relation> = {
  isinstance: 'type',
  issubclass: 'type',
  type: 'type',
  len: 'length',
  hasattr: 'exists',
  callable: 'exists',
};
export const ASSERTS = /^(_*assert|fnmatch_lines|(raises|warns|deprecated_call|fail)$)/;
/** The methods of `unittest` that say just what an operator does. */
export const METHOD_OPERATORS: Record<string, string> = {
  assertEqual: '==',
  assertNotEqual: '!=',
  assertIs: 'is',
  assertIsNot: 'is not',
  assertIn: 'in',
  assertNotIn: 'not in',
  assertLess: '<',
  assertLessEqual: '<=',
  assertGreater: '>',
  assertGreaterEqual: '>=',
};
/** Other methods of `unittest` and `mock`. Any further one that asserts counts as precise. */
const METHODS: [RegExp, Relation][] = [
  [/^assert\w*(?<!Not|NotAlmost)Equals?$/, 'equal'],
  [/^assertIsInstance$/, 'type'],
  [/^assertIsNotNone$/, 'exists'],
  [/^assert_(called|awaited)(_once)?$/, 'called'],
];

const relationOf = (operator: string): Relation => OPERATORS[operator] ?? 'bound';

export const call: Constructs['call'] = (node) => {
  const [callee, list] = [node.field('function'), node.field('arguments')];
  if (node.type !== 'call' || !callee || !list) return null;
  return { callee, args: list.type === 'argument_list' ? list.children : [list] };
};

function calleeOf(node: SyntaxNode): string {
  return call(node)?.callee.text ?? '';
}

const compared = comparing((operand) => {
  if (operand.type === 'none') return 'null';
  return calleeOf(operand) === 'abs' ? 'distance' : FUNCTIONS[calleeOf(operand)];
});

export function claim(node: SyntaxNode): Claim {
  const { type, children } = node;
  const [first = node] = children;
  if (type === 'parenthesized_expression') return claim(first);
  if (type === 'case_pattern') return { relation: 'equal', operands: [node] };
  if (type === 'not_operator') return { relation: 'other', operands: children };
  if (type === 'boolean_operator')
    return { relation: node.field('operator')?.type === 'and' ? 'all' : 'any', operands: children };
  if (type === 'comparison_operator')
    return compared(relationOf(node.field('operators')?.type ?? ''), children);
  const each = calleeOf(node) === 'all' && call(node)?.args[0]?.field('body');
  if (each) return claim(each);
  if (/^called(_once|_with|_once_with)?$/.test(dotted(node).at(-1) ?? ''))
    return { relation: 'called', operands: [node] };
  return { relation: FUNCTIONS[calleeOf(node)] ?? 'true', operands: [node] };
}

export function assertion(node: SyntaxNode): Claim | null {
  if (node.type === 'assert_statement') return claim(node.children[0] ?? node);
  const { callee, args = [] } = call(node) ?? {};
  const name = dotted(callee).at(-1) ?? '';
  const [first] = args;

  if (node.type === 'raise_statement' || name === 'fail') {
    const branch = node.ancestors().find(({ type }) => /^(if|try)_statement$/.test(type));
    const isExpected =
      branch?.type === 'if_statement' || branch?.field('body')?.walk().includes(node);
    return isExpected ? { relation: 'other', operands: [] } : null;
  }
  if (/^(raises|assertRaises)$/.test(name)) {
    const isAny = /\b(Base)?Exception\b/.test(first?.text ?? '') && !/\bmatch\s*=/.test(node.text);
    return { relation: isAny ? 'raises-anything' : 'other', operands: [] };
  }
  if (name === 'assertTrue' && first) return claim(first);
  if (!ASSERTS.test(name)) return null;
  const operator = METHOD_OPERATORS[name];
  const relation = operator
    ? relationOf(operator)
    : METHODS.find(([pattern]) => pattern.test(name))?.[1];
  return relation ? compared(relation, args.slice(0, 2)) : { relation: 'other', operands: args };
}
