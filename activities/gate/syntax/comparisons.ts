// What a comparison says, in any language.
import type { Claim } from './constructs.js';
import type { SyntaxNode } from './tree.js';

type Relation = Claim['relation'];

/** What an operand stands for, where that is less than a value. A `distance` is as in `abs(a - b)`. */
export type Measure = 'null' | 'distance' | 'length' | 'type' | 'exists';

/** The operators of C, which many languages share. */
export const OPERATORS: Record<string, Relation> = {
  ...{ '&&': 'all', '||': 'any', '==': 'equal', '!=': 'differs' },
  ...{ '<': 'bound', '<=': 'bound', '>': 'bound', '>=': 'bound' },
};

/** A comparison says less if it is of a length or a type, or against a null. */
export function comparing(measureOf: (operand: SyntaxNode) => Measure | undefined) {
  return (relation: Relation, operands: SyntaxNode[]): Claim => {
    const measures = operands.map(measureOf);
    if (relation === 'differs' && measures.includes('null'))
      return { relation: 'exists', operands };
    if (measures.includes('distance')) return { relation: 'other', operands };

    const measure = measures.find((one) => one === 'length' || one === 'type' || one === 'exists');
    if (measure === 'length' && operands.some(({ text }) => text === '0'))
      return { relation: relation === 'equal' ? 'other' : 'exists', operands };
    return { relation: measure ?? relation, operands };
  };
}
