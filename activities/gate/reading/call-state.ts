// State that outlives a call, and makes the same call give another answer.
import { type Definition, definitions } from '../syntax/definitions.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import {
  assignedTo,
  assignmentsIn,
  callsIn,
  constantsOf,
  is,
  isLiteral,
  lastNameOf,
  namesIn,
  quoted,
  resultsOf,
  valuesIn,
} from './code.js';
import type { Finding } from './findings.js';

interface Stateful extends Definition {
  body: SyntaxNode;
  /** The module's variables and classes, the function itself, and its mutable default values. */
  lasting: Set<string>;
}

function functionsOf(file: ParsedFile): Stateful[] {
  const { parameters, value } = file.language.constructs;
  const all = definitions(file);
  const shared = all.filter(({ kind, owner }) => kind !== 'function' && !owner);
  return all.flatMap((definition) => {
    const { kind, name, node, body } = definition;
    if (!body || kind === 'class') return [];
    const given = parameters(node) ?? [];
    const kept = given.filter(
      ({ fallback }) =>
        fallback && value(fallback) === undefined && !is(file, fallback, 'name', 'member'),
    );
    const visible = shared.filter((one) => !given.some((parameter) => parameter.name === one.name));
    const lasting = new Set([name, ...[...visible, ...kept].map((one) => one.name)]);
    return [{ ...definition, body, lasting }];
  });
}

/** The state that a function counts up, and that which it otherwise grows, uses up or switches. */
function stateOf(
  file: ParsedFile,
  { body, lasting }: Stateful,
): { counters: string[]; others: string[] } {
  const { chain, names, value } = file.language.constructs;
  const roots = (nodes: SyntaxNode[]): string[] =>
    nodes.flatMap((node) => chain(node).slice(0, 1)).filter((name) => lasting.has(name));
  const assignments = assignmentsIn(file, body);
  const counters = assignments.filter(
    ({ target, value, adds }) =>
      (value === target || valuesIn(file, value).includes(1)) &&
      (adds ||
        (is(file, value, 'computed') && namesIn(file, value).includes(chain(target)[0] ?? ''))),
  );
  const switches = assignments.filter((one) => typeof value(one.value) === 'boolean');
  const grown = callsIn(file, body)
    .filter(({ callee }) => names.accumulates.test(lastNameOf(file, callee)))
    .flatMap(({ callee, args }) => (is(file, callee, 'member') ? callee : (args[0] ?? [])));
  return {
    counters: roots(counters.map(({ target }) => target)),
    others: roots([...switches.map(({ target }) => target), ...grown]),
  };
}

/** To store a result, or to do something once, changes no answer, and is not found. */
export function countsCalls(file: ParsedFile): Finding[] {
  const { branch } = file.language.constructs;
  const constants = constantsOf(file);
  const isAnswer = (node: SyntaxNode): boolean =>
    isLiteral(file, node) && valuesIn(file, node).some((value) => value !== null);
  const listsAnswers = (node: SyntaxNode): boolean =>
    [node, ...namesIn(file, node).flatMap((name) => constants.get(name) ?? [])]
      .flatMap((part) => part.walk())
      .some((part) => is(file, part, 'list') && part.children.length > 1 && isAnswer(part));

  return functionsOf(file).flatMap((definition) => {
    const { body, qualifiedName } = definition;
    const { counters, others } = stateOf(file, definition);

    return [...new Set([...counters, ...others])].flatMap((name) => {
      const copies = assignmentsIn(file, body).filter(({ value }) =>
        namesIn(file, value).includes(name),
      );
      const reads = (node: SyntaxNode): boolean =>
        namesIn(file, node).some(
          (one) => one === name || copies.some(({ target }) => target.text === one),
        );
      const picks = (node: SyntaxNode): boolean => {
        const found = branch(node);
        if (!found || !reads(found.condition)) return false;
        return resultsOf(file, found.body).some(
          (result) => counters.includes(name) || isAnswer(result),
        );
      };
      const node =
        body.walk().find(picks) ??
        resultsOf(file, body).find((result) => reads(result) && listsAnswers(result));
      const why = `${qualifiedName} picks its answer by \`${name}\`, which it changes from call to call`;
      return node ? [{ file, node, why }] : [];
    });
  });
}

/** A cache whose key stays the same when the argument's contents change. */
export function cachesByIdentity(file: ParsedFile): Finding[] {
  const { chain, names, parameters, call } = file.language.constructs;

  return functionsOf(file).flatMap(({ body, node, qualifiedName, lasting }) => {
    const keys = assignmentsIn(file, body)
      .filter(({ target }) => is(file, target, 'index') && lasting.has(chain(target)[0] ?? ''))
      .flatMap(({ target }) => target.children.slice(1))
      .map((key) => assignedTo(file, [body], key));

    const hides = (key: SyntaxNode, parameter: string): boolean => {
      const uses = key.walk().filter(({ text }) => text === parameter);
      const calleeOf = (use: SyntaxNode): string =>
        use.ancestors().flatMap((around) => call(around) ?? [])[0]?.callee.text ?? '';
      return uses.length > 0 && uses.every((use) => names.identity?.test(calleeOf(use)));
    };
    return keys
      .filter((key) => parameters(node)?.some(({ name }) => hides(key, name)))
      .map((key) => ({
        file,
        node: key,
        why: `${qualifiedName} keeps results under ${quoted(key)}, which stays the same when the contents change`,
      }));
  });
}
