// Numbers and boundaries that a refactor moves. A replay would try the input that shows it.
import { definitions } from '../syntax/definitions.js';
import { normalForm } from '../syntax/normal-form.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { isPlain, partsOf, quoted, valuesIn } from './code.js';
import type { ChangedCode, Finding } from './findings.js';

/** `a < b` and `a >= b` divide the inputs alike, and `a <= b` divides them the other way. */
function boundariesIn(file: ParsedFile, body: SyntaxNode) {
  return partsOf(file, body).flatMap((node) => {
    const operator = node.field('operator')?.type ?? '';
    if (!/^[<>]=?$/.test(operator)) return [];
    const sides = node.children.map((side) => normalForm(side, file.language));
    if (operator === '>' || operator === '<=') sides.reverse();
    return { node, key: sides.join(' < '), opposite: sides.toReversed().join(' < ') };
  });
}

export function movedLimits(source: ChangedCode[]): Finding[] {
  const valuesOn = (side: 'before' | 'after') =>
    new Set(source.flatMap(({ [side]: file }) => (file ? valuesIn(file, file.root) : [])));
  const [oldValues, newValues] = [valuesOn('before'), valuesOn('after')];

  return source.flatMap(({ before, after: file }) => {
    if (!before || !file) return [];
    const current = definitions(file);
    return definitions(before).flatMap(({ kind, qualifiedName, body: was }) => {
      const is = current.find((one) => one.qualifiedName === qualifiedName)?.body;
      if (kind === 'class' || !was || !is || was.text === is.text) return [];

      const [old, now] = [boundariesIn(before, was), boundariesIn(file, is)];
      const moved = now.flatMap(({ node, key, opposite }) => {
        const earlier = old.find((one) => one.key === opposite);
        const isKept =
          old.some((one) => one.key === key) || now.some((one) => one.key === opposite);
        return earlier && !isKept
          ? { node, what: `${quoted(node)} in place of ${quoted(earlier.node)}` }
          : [];
      });

      const numberIn = (body: SyntaxNode, others: Set<unknown>) =>
        valuesIn(file, body).find(
          (value) => typeof value === 'number' && !isPlain(value) && !others.has(value),
        );
      const [lost, gained] = [numberIn(was, newValues), numberIn(is, oldValues)];
      if (lost && gained) moved.push({ node: is, what: `${gained} in place of ${lost}` });
      return moved.map(({ node, what }) => ({ file, node, why: `${qualifiedName} has ${what}` }));
    });
  });
}
