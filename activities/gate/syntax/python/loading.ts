// What a Python module does as it is imported, beyond defining names.
import type { SyntaxNode } from '../tree.js';
import { IGNORES_ANNOTATIONS } from './inert.js';
import { decoratorsOf, dotted, isTarget, partsOf } from './nodes.js';

const ONLY_BUILDS_A_CLASS = /^(dataclass|define|frozen|s|unique|runtime_checkable)$/;

export function isRegistered(definition: SyntaxNode): boolean {
  return decoratorsOf(definition)
    .map((decorator) => dotted(decorator).at(-1) ?? '')
    .some((name) => !IGNORES_ANNOTATIONS.has(name) && !ONLY_BUILDS_A_CLASS.test(name));
}

export function listsExports({ type, children: [only] }: SyntaxNode): boolean {
  return type === 'expression_statement' && dotted(only?.field('left') ?? only)[0] === '__all__';
}

function isUnderMain(statement: SyntaxNode): boolean {
  const condition = statement.ancestors().at(-2)?.field('condition')?.text ?? '';
  return /^__name__\s*==\s*.__main__.$/.test(condition);
}

export function hasEffect(statement: SyntaxNode): boolean {
  if (listsExports(statement) || isUnderMain(statement)) return false;
  const isBare =
    statement.type === 'expression_statement' && statement.children[0]?.type !== 'assignment';
  const setsPart = (part: SyntaxNode): boolean =>
    /^(attribute|subscript)$/.test(part.type) && isTarget(part);
  return isBare || isRegistered(statement) || partsOf(statement).some(setsPart);
}
