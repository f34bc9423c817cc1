// Comparisons that come to divide their inputs in another place, as when `>=` becomes `>`.
import { groupBy } from '../../../rules/group-by.js';
import { normalForm } from '../syntax/normal-form.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { assignmentsIn, partsOf, quoted } from './code.js';

/** A comparison, as the sign of each term of a sum that is above zero on one side of it. */
interface Boundary {
  node: SyntaxNode;
  signs: Map<string, number>;
}

/** `a < b` and `a >= b` divide the inputs alike, and `a <= b` divides them the other way. */
function boundariesIn(file: ParsedFile, body: SyntaxNode): Boundary[] {
  const assigned = groupBy(assignmentsIn(file, body), ({ target }) => target.text);

  /** A variable that is set once stands for its value. */
  function termsOf(node: SyntaxNode, sign: number): [string, number][] {
    const [only, again] = assigned.get(node.text) ?? [];
    if (only && !again && !only.adds && only.value.end <= node.start)
      return termsOf(only.value, sign);
    const operator = node.field('operator')?.type;
    const isSum = node.children.length === 2 && (operator === '+' || operator === '-');
    if (!isSum && node.type !== 'parenthesized_expression')
      return [[normalForm(node, file.language), sign]];
    return node.children.flatMap((term, at) =>
      termsOf(term, operator === '-' && at > 0 ? -sign : sign),
    );
  }

  return partsOf(file, body).flatMap((node) => {
    const operator = node.field('operator')?.type ?? '';
    if (!/^[<>]=?$/.test(operator)) return [];
    const sign = operator === '>' || operator === '<=' ? 1 : -1;
    const terms = node.children.flatMap((side, at) => termsOf(side, at === 0 ? sign : -sign));
    return { node, signs: new Map(terms) };
  });
}

function isSame(a: Boundary, b: Boundary, factor = 1): boolean {
  return (
    a.signs.size === b.signs.size &&
    [...a.signs].every(([term, sign]) => b.signs.get(term) === sign * factor)
  );
}

/** Whether the terms that two have in common changed sides, with no number that could make up for it. */
function isTurned(a: Boundary, b: Boundary): boolean {
  const terms = [...a.signs.keys(), ...b.signs.keys()];
  const shared = terms.filter((term) => a.signs.has(term) && b.signs.has(term));
  const isNumber = (term: string): boolean => /^\d/.test(term);
  return (
    !shared.every(isNumber) &&
    shared.every((term) => a.signs.get(term) !== b.signs.get(term)) &&
    terms.filter(isNumber).every((term) => shared.includes(term))
  );
}

/** Takes a function's old and new body. A lone rewritten comparison need not keep all its terms. */
export function movedBoundary(file: ParsedFile, bodies: SyntaxNode[]): string | undefined {
  const [old = [], now = []] = bodies.map((body) => boundariesIn(file, body));
  const lost = old.filter((one) => !now.some((other) => isSame(one, other)));
  const gained = now.filter((one) => !old.some((other) => isSame(one, other)));
  const isAlone = lost.length === 1 && gained.length === 1;
  return gained.flatMap((one) => {
    const earlier = lost.find(
      (other) => isSame(one, other, -1) || (isAlone && isTurned(one, other)),
    );
    return earlier ? `has ${quoted(one.node)} in place of ${quoted(earlier.node)}` : [];
  })[0];
}
