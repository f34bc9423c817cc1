// Small faults for any language with C's operators, found through its table of constructs.
import { firstLine } from '../../../rules/gate/format.js';
import type { ListedMutant } from '../../../rules/gate/mutants.js';
import { is, isImported } from '../reading/code.js';
import { type Edit, replacing } from '../syntax/edit.js';
import type { Language } from '../syntax/language.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { statementsOf } from './source.js';

const SWAPS: Record<string, string[]> = {
  ...{ '+': ['-'], '-': ['+'], '*': ['/'], '/': ['*'], '%': ['*'], '**': ['*'] },
  ...{ '<': ['<=', '>='], '<=': ['<', '>'], '>': ['>=', '<='], '>=': ['>', '<'] },
  ...{ '==': ['!='], '!=': ['=='], '===': ['!=='], '!==': ['==='] },
  ...{ '&&': ['||'], '||': ['&&'], '??': ['&&'], '&': ['|'], '|': ['&'] },
  ...{ '<<': ['>>'], '>>': ['<<'], '+=': ['-='], '-=': ['+='], '*=': ['/='], '/=': ['*='] },
};

type Fault = [node: SyntaxNode, text: string];

function otherLiteral(node: SyntaxNode, { constructs }: Language): string | null {
  const value = constructs.value(node);
  if (typeof value === 'boolean') return String(!value);
  // Only the digits change, so the number keeps its type.
  if (
    typeof value === 'number' &&
    /^\d+(\.|$|[a-z]\d)/.test(node.text) &&
    !/^0[box]/.test(node.text)
  )
    return node.text.replace(/^\d+/, (digits) => String(BigInt(digits) + 1n));
  return typeof value === 'string' ? node.text.replace(/["'`]/, '$&XX') : null;
}

/**
 * What a call works on: `text` in `text.trim()`, and `x` in `Math.floor(x)`. Anything else would be of
 * another type, which the weakest of tests would notice.
 */
function inputOf(node: SyntaxNode, file: ParsedFile): SyntaxNode | undefined {
  const { call, names } = file.language.constructs;
  const { callee, args = [] } = call(node) ?? {};
  const object = is(file, callee, 'member') ? callee?.children[0] : undefined;
  const isOwner = (name: SyntaxNode): boolean =>
    /^[A-Z]/.test(name.text) || names.receiver?.test(name.text) || isImported(file, name);
  if (object && (object.children[0] || !isOwner(object))) return object;
  return args.length === 1 ? args[0] : undefined;
}

function faultsAt(node: SyntaxNode, file: ParsedFile): Fault[] {
  const { language } = file;
  const faults: Fault[] = [];
  const [operator, left, right] = ['operator', 'left', 'right'].map((role) => node.field(role));
  if (operator && left && right) {
    faults.push(...(SWAPS[operator.type] ?? []).map((text): Fault => [operator, text]));
    if (['&&', '||', '??'].includes(operator.type))
      faults.push([node, left.text], [node, right.text]);
  }
  if (node.tokens[0]?.type === '!' && node.children[0]) faults.push([node, node.children[0].text]);

  // The condition stays in the text, since some compilers refuse a variable that nothing uses.
  const condition = node.field('condition');
  if (condition && !/^let\b|;$/.test(condition.text)) {
    faults.push([condition, `((${condition.text}) && false)`]);
    if (language.constructs.branch(node)) faults.push([condition, `((${condition.text}) || true)`]);
  }

  const literal = otherLiteral(node, language);
  if (literal !== null) faults.push([node, literal]);

  const skipped = node.parent?.type !== 'expression_statement' && inputOf(node, file);
  if (skipped)
    faults.push([node, skipped.start === node.start ? skipped.text : `(${skipped.text})`]);
  return faults;
}

function canBeDropped(statement: SyntaxNode, { constructs }: Language): boolean {
  const { raise, jump } = constructs.types;
  const isEffect = /^(expression|assignment|inc|dec)_statement$/.test(statement.type);
  return (
    (isEffect && !statement.children[0]?.field('condition')) ||
    [...raise, ...jump].includes(statement.type)
  );
}

/** All of a file's mutants, in an order that depends only on its text. */
export function mutantsOf(file: ParsedFile): (ListedMutant & { edit: Edit })[] {
  const { path, language } = file;
  const quoted = (text: string): string => `\`${firstLine(text, 40)}\``;
  return statementsOf(file)
    .filter(({ node, isInTests }) => !isInTests && language.constructs.imports(node).length === 0)
    .flatMap(({ node, line, header }) => {
      const faults = header
        .flatMap((part) => faultsAt(part, file))
        .filter(([old, text]) => old.text !== text)
        .filter(([old]) => language.probing?.isWorthMutating?.(old) ?? true);
      const described = faults.map(([old, text]) => ({
        edit: replacing(old, text),
        description: `${quoted(old.text)} becomes ${quoted(text)}`,
      }));
      if (canBeDropped(node, language))
        described.push({
          edit: replacing(node, '{}'),
          description: `${quoted(node.text)} is dropped`,
        });
      return described.map((fault) => ({ ...fault, path, line, unused: false }));
    })
    .map((mutant, index) => ({ ...mutant, index }));
}
