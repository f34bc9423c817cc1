// What a Python module does as it is imported, beyond defining names.
import type { SyntaxNode } from '../tree.js';
import { ignoresAnnotations } from './inert.js';
import { decoratorsOf, dotted, isTarget, lastOf, partsOf } from './nodes.js';

const ONLY_BUILDS_A_CLASS = /^(dataclass|define|frozen|s|unique|runtime_checkable)$/;

export function isRegistered(definition: SyntaxNode): boolean {
  return decoratorsOf(definition).some(
    (one) => !ignoresAnnotations(one) && !ONLY_BUILDS_A_CLASS.test(lastOf(one)),
  );
}

export function listsExports({ type, children: [only] }: SyntaxNode): boolean {
  return type === 'expression_statement' && dotted(only?.field('left') ?? only)[0] === '__all__';
}

export function isUnderMain(statement: SyntaxNode): boolean {
  const condition = statement.ancestors().at(-2)?.field('condition')?.text ?? '';
  return /^__name__\s*==\s*.__main__.$/.test(condition);
}

/** A statement that is there for its effect alone. */
export function isBare({ type, children }: SyntaxNode): boolean {
  return type === 'expression_statement' && children[0]?.type !== 'assignment';
}

export function hasEffect(statement: SyntaxNode): boolean {
  if (listsExports(statement) || isUnderMain(statement)) return false;
  const setsPart = (part: SyntaxNode): boolean =>
    /^(attribute|subscript)$/.test(part.type) && isTarget(part);
  return isBare(statement) || isRegistered(statement) || partsOf(statement).some(setsPart);
}
