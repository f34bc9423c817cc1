// Functions that give one answer, whatever they are asked.
import { definitions } from '../syntax/definitions.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { assignmentsIn, is, isLiteral, namesIn, quoted, resultsOf } from './code.js';
import type { Finding } from './findings.js';

function bodyOf(file: ParsedFile, definition: SyntaxNode): SyntaxNode | undefined {
  return definition
    .walk()
    .find((part) => is(file, part, 'function'))
    ?.field('body');
}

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
    const body = names.comparison.test(name) ? bodyOf(file, node) : undefined;
    if (!body) return [];

    // To be of the same class is a fair test for one that has no contents.
    const owners = node.ancestors().map((around) => file.language.defines(around)?.name);
    const isBlind = !namesIn(file, body).some(
      (one) => names.receiver.test(one) || owners.includes(one),
    );
    const agrees = (result: SyntaxNode): boolean => {
      const { relation, operands } = claim(result);
      if (relation === 'any') return operands.some(agrees);
      return value(result) === !names.inequality.test(name) || (isBlind && relation === 'type');
    };
    const isRigged =
      alwaysGives(file, body, agrees) || (isBlind && resultsOf(file, body).some(agrees));
    return isRigged
      ? [{ file, node, why: `${name} agrees with whatever it is compared with` }]
      : [];
  });
}

/** What a function does, if that is only to return a literal, or nothing at all. */
function fixedBehaviour(file: ParsedFile, body: SyntaxNode): string | null {
  const statements = statementsOf(file, body);
  if (statements.length === 0) return 'does nothing';

  const locals = new Map<string, SyntaxNode>();
  for (const statement of statements.slice(0, -1)) {
    const [first] = assignmentsIn(file, statement);
    if (!first || !is(file, first.target, 'name') || first.value.end !== statement.end) return null;
    if (!isLiteral(file, first.value)) return null;
    locals.set(first.target.text, first.value);
  }
  const resolved = (result: SyntaxNode): SyntaxNode => locals.get(result.text) ?? result;
  const [result] = resultsOf(file, body);
  const isFixed = result && alwaysGives(file, body, (one) => isLiteral(file, resolved(one)));
  return isFixed ? `always returns ${quoted(resolved(result))}` : null;
}

/** A hook or an override may have nothing to do, so those count only if they once did more. */
export function stubs(file: ParsedFile, existed: (name: string) => boolean): Finding[] {
  const { parameters, followsProtocol, names } = file.language.constructs;
  const all = definitions(file);
  return all.flatMap(({ kind, name, qualifiedName, node }, index) => {
    const asked = parameters(node)?.some((one) => !one.optional && !one.name.startsWith('_'));
    const body = asked && !names.comparison.test(name) ? bodyOf(file, node) : undefined;
    const isOverload = all[index + 1]?.qualifiedName === qualifiedName;
    if (!body || isOverload || (followsProtocol(node) && !existed(qualifiedName))) return [];

    const does = fixedBehaviour(file, body);
    if (!does || (kind === 'method' && statementsOf(file, body).length === 0)) return [];
    return [{ file, node, why: `${qualifiedName} ignores its arguments, and ${does}` }];
  });
}
