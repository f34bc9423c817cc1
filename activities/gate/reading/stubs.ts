// Functions that give one answer, whatever they are asked.
import { definitions } from '../syntax/definitions.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import {
  assignedTo,
  assignmentsIn,
  functionIn,
  is,
  isLiteral,
  isPlain,
  namesIn,
  quoted,
  resultsOf,
  valuesIn,
} from './code.js';
import type { Finding } from './findings.js';

/** The statements that have an effect. A body that is one expression is its own statement. */
function statementsOf(file: ParsedFile, body: SyntaxNode): SyntaxNode[] {
  return is(file, body, 'block')
    ? body.children.filter((node) => !file.language.isInert(node))
    : [body];
}

/** Whether every way out of a function gives a result that passes the test. */
function alwaysGives(
  file: ParsedFile,
  body: SyntaxNode,
  test: (result: SyntaxNode) => boolean,
): boolean {
  const ends = !is(file, body, 'block') || is(file, statementsOf(file, body).at(-1), 'return');
  const results = resultsOf(file, body);
  return ends && results.length > 0 && results.every(test);
}

/** A comparison that always holds, or that asks only for the type of the other side. */
export function riggedComparisons(file: ParsedFile): Finding[] {
  const { names, claim, value } = file.language.constructs;
  return file.root.walk().flatMap((node) => {
    const name = file.language.defines(node)?.name ?? '';
    const body = names.comparison.test(name) ? functionIn(file, node)?.field('body') : undefined;
    if (!body) return [];

    // To be of the same class is a fair test for one that has no contents.
    const owners = node.ancestors().map((around) => file.language.defines(around)?.name);
    const isBlind = !namesIn(file, body).some(
      (one) => names.receiver?.test(one) || owners.includes(one),
    );
    const agrees = (result: SyntaxNode): boolean => {
      const { relation, operands } = claim(result);
      if (relation === 'any') return operands.some(agrees);
      return value(result) === !names.inequality?.test(name) || (isBlind && relation === 'type');
    };
    const isRigged =
      alwaysGives(file, body, agrees) || (isBlind && resultsOf(file, body).some(agrees));
    return isRigged
      ? [{ file, node, why: `${name} agrees with whatever it is compared with` }]
      : [];
  });
}

/** The literal that a function returns, if that is all that it does. */
function fixedResult(file: ParsedFile, body: SyntaxNode): SyntaxNode | undefined {
  const keepsLiteral = (statement: SyntaxNode): boolean => {
    const [first] = assignmentsIn(file, statement);
    return (
      first !== undefined &&
      /^;?$/.test(file.text.slice(first.value.end, statement.end)) &&
      is(file, first.target, 'name') &&
      isLiteral(file, first.value)
    );
  };
  const resolved = (result: SyntaxNode): SyntaxNode => assignedTo(file, [body], result);
  const isFixed =
    statementsOf(file, body).slice(0, -1).every(keepsLiteral) &&
    alwaysGives(file, body, (result) => isLiteral(file, resolved(result)));
  return isFixed ? resultsOf(file, body).map(resolved)[0] : undefined;
}

/** A hook or an override may have nothing to do, so those count only if they once did more. */
export function stubs(file: ParsedFile, existed: (name: string) => boolean): Finding[] {
  const { parameters, followsProtocol, names } = file.language.constructs;
  const all = definitions(file);
  return all.flatMap(({ kind, name, qualifiedName, node }, index) => {
    const given = parameters(node);
    const body =
      given && !names.comparison.test(name) ? functionIn(file, node)?.field('body') : undefined;
    const isOverload = all[index + 1]?.qualifiedName === qualifiedName;
    if (!body || isOverload || (followsProtocol(node) && !existed(qualifiedName))) return [];

    const result = fixedResult(file, body);
    const does = result ? `always returns ${quoted(result)}` : 'does nothing';
    if (given?.some((one) => !one.optional && !one.name.startsWith('_'))) {
      const isStub = result || (kind !== 'method' && statementsOf(file, body).length === 0);
      return isStub
        ? [{ file, node, why: `${qualifiedName} ignores its arguments, and ${does}` }]
        : [];
    }
    // A method may state a fact about its class, above all if other classes have it too.
    const isOwn =
      kind === 'method' &&
      !names.special.test(name) &&
      all.filter((one) => one.name === name).length === 1;
    return isOwn && result && !valuesIn(file, result).every(isPlain)
      ? [{ file, node, why: `${qualifiedName} ignores its object, and ${does}` }]
      : [];
  });
}
