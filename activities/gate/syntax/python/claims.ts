// What Python's conditions and assertions say.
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
const FUNCTIONS: Record<string, Relation> = {
  isinstance: 'type',
  issubclass: 'type',
  type: 'type',
  len: 'length',
  hasattr: 'exists',
  callable: 'exists',
};
/** The methods of `unittest` and `mock`. Any other that is named `assert…` counts as precise. */
const METHODS: [RegExp, Relation][] = [
  [/^assert(Greater|Less)/, 'bound'],
  [/^assert(\w*(?<!Not|NotAlmost)Equals?|Is)$/, 'equal'],
  [/^assert(NotEqual|IsNot)$/, 'differs'],
  [/^assertIn$/, 'among'],
  [/^assertIsInstance$/, 'type'],
  [/^assertIsNotNone$/, 'exists'],
  [/^assert_(called|awaited)(_once)?$/, 'called'],
];

export const call: Constructs['call'] = (node) => {
  const [callee, list] = [node.field('function'), node.field('arguments')];
  if (node.type !== 'call' || !callee || !list) return null;
  return { callee, args: list.type === 'argument_list' ? list.children : [list] };
};

function calleeOf(node: SyntaxNode): string {
  return call(node)?.callee.text ?? '';
}

/** A comparison says less if it is of a length or a type, or against `None`. */
function compared(relation: Relation, operands: SyntaxNode[]): Claim {
  if (relation === 'differs' && operands.some(({ type }) => type === 'none'))
    return { relation: 'exists', operands };
  if (operands.some((operand) => calleeOf(operand) === 'abs'))
    return { relation: 'other', operands };

  const [measure] = operands.flatMap((operand) => FUNCTIONS[calleeOf(operand)] ?? []);
  if (measure === 'length' && operands.some(({ text }) => text === '0'))
    return { relation: relation === 'equal' ? 'other' : 'exists', operands };
  return { relation: measure ?? relation, operands };
}

export function claim(node: SyntaxNode): Claim {
  const { type, children } = node;
  const [first = node] = children;
  if (type === 'parenthesized_expression') return claim(first);
  if (type === 'case_pattern') return { relation: 'equal', operands: [node] };
  if (type === 'not_operator') return { relation: 'other', operands: children };
  if (type === 'boolean_operator')
    return { relation: node.field('operator')?.type === 'and' ? 'all' : 'any', operands: children };
  if (type === 'comparison_operator') {
    const operator = node.field('operators')?.type ?? '';
    return compared(OPERATORS[operator] ?? 'bound', children);
  }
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
  if (!/^(_*assert|warns$|deprecated_call$|fnmatch_lines)/.test(name)) return null;
  const relation = METHODS.find(([pattern]) => pattern.test(name))?.[1];
  return relation ? compared(relation, args.slice(0, 2)) : { relation: 'other', operands: args };
}
