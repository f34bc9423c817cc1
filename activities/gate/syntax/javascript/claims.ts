// What conditions and assertions say.
import { comparing, OPERATORS } from '../comparisons.js';
import type { Claim } from '../constructs.js';
import type { SyntaxNode } from '../tree.js';
import { type Matched, matched } from './matchers.js';
import { call, chain, inner } from './nodes.js';

type Relation = Claim['relation'];

const RELATIONS: Record<string, Relation> = {
  ...OPERATORS,
  ...{ '===': 'equal', '!==': 'differs', instanceof: 'type', in: 'exists' },
};

const operatorOf = (node: SyntaxNode): string => inner(node).field('operator')?.type ?? '';

const compared = comparing((operand) => {
  if (/^(null|undefined)$/.test(operand.text)) return 'null';
  if (operand.text.startsWith('Math.abs(')) return 'distance';
  if (operatorOf(operand) === 'typeof') return 'type';
  return /^(length|size)$/.test(inner(operand).field('property')?.text ?? '')
    ? 'length'
    : undefined;
});

export function claim(wrapped: SyntaxNode): Claim {
  const node = inner(wrapped);
  const { children } = node;
  if (wrapped.parent?.type === 'switch_case') return { relation: 'equal', operands: [node] };
  if (operatorOf(node) === '!') return { relation: 'other', operands: children };
  const relation = RELATIONS[operatorOf(node)];
  if (relation === 'all' || relation === 'any') return { relation, operands: children };
  if (relation) return compared(relation, children);

  const { callee, args = [] } = call(node) ?? {};
  const [name = '', holder] = [chain(node).at(-1), callee?.field('object')];
  if (/^(includes|has)$/.test(name) && holder && args[0])
    return { relation: 'among', operands: [args[0], holder] };
  const kind = /^called(Once)?$/.test(name) ? 'called' : name === 'isArray' ? 'type' : 'true';
  return { relation: kind, operands: [node] };
}

function relationOf({ kind, isNegated, args, words }: Matched): Relation {
  const [first] = args;
  const given = isNegated ? '' : (first?.text ?? '');
  if (/^expect\.(anything\(\)|\w+Containing\(\W{2}\))$/.test(given)) return 'exists';
  if (given === '{}' && words.includes('toMatchObject')) return 'exists';
  if (given.startsWith('expect.any(') && !words.includes('rejects')) return 'type';
  switch (kind) {
    case 'same':
    case 'strict':
    case 'loose':
      return first ? (isNegated ? 'differs' : 'equal') : 'other';
    case 'absent':
      return isNegated ? 'exists' : 'other';
    case 'throws':
      if (isNegated) return 'raises-nothing';
      return !first || first.text === 'Error' ? 'raises-anything' : 'other';
    case 'nothing':
      return 'raises-nothing';
    case 'property':
      return args.length === 1 && !isNegated ? 'exists' : 'other';
    case 'length':
      return first?.text === '0' ? (isNegated ? 'exists' : 'other') : 'length';
    case 'exists':
    case 'type':
    case 'bound':
    case 'called':
      // The class of an error is a precise check.
      return isNegated || words.includes('rejects') ? 'other' : kind;
    default:
      return 'other';
  }
}

export function assertion(node: SyntaxNode): Claim | null {
  const match = matched(node);
  if (
    node.type === 'throw_statement' ||
    match?.kind === 'fails' ||
    (call(node)?.callee.text === 'done' && /\(new /.test(node.text))
  ) {
    const around = node
      .ancestors()
      .find(({ type }) => /^(if|try)_statement$|^catch_clause$/.test(type));
    return around && around.type !== 'catch_clause' ? { relation: 'other', operands: [] } : null;
  }
  if (!match) return null;

  const { kind, subject, args, isNegated } = match;
  const relation = relationOf(match);
  const isTrue =
    !isNegated && (kind === 'true' || (relation === 'equal' && args[0]?.type === 'true'));
  const condition = isTrue && subject ? claim(subject) : null;
  // To be exactly `true` is more than to be truthy.
  if (
    condition &&
    (condition.relation !== 'true' || !/true$/i.test(args[0]?.text ?? match.words.join()))
  )
    return condition;
  const operands = [subject ?? [], kind === 'response' ? args : args.slice(0, 1)].flat();
  return /^(equal|differs|bound)$/.test(relation)
    ? compared(relation, operands)
    : { relation, operands };
}
