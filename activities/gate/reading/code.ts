// Questions about code that several checks ask, in any language.
import { clip } from '../../../rules/text.js';
import type { Claim, Import, Value } from '../syntax/constructs.js';
import { definitions } from '../syntax/definitions.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';

type Kind = keyof ParsedFile['language']['constructs']['types'];

export function is(
  { language }: ParsedFile,
  node: SyntaxNode | null | undefined,
  ...kinds: Kind[]
): boolean {
  return kinds.some((kind) => language.constructs.types[kind].includes(node?.type ?? ''));
}

/** The nodes at and below this one, without docstrings and annotations. */
export function partsOf({ language }: ParsedFile, node: SyntaxNode): SyntaxNode[] {
  return node.walk((child) => !language.isInert(child));
}

/** Every identifier, the names of members included. */
export function namesIn(file: ParsedFile, node: SyntaxNode): string[] {
  return partsOf(file, node).flatMap((part) => (is(file, part, 'name') ? [part.text] : []));
}

export function valuesIn(file: ParsedFile, node: SyntaxNode): Value[] {
  return partsOf(file, node)
    .map(file.language.constructs.value)
    .filter((value) => value !== undefined);
}

/** The names and the literals. */
export function wordsIn(file: ParsedFile, node: SyntaxNode): Value[] {
  return [...namesIn(file, node), ...valuesIn(file, node)];
}

/** As common a value as 0, which says nothing of where it came from. */
export function isPlain(value: Value): boolean {
  if (typeof value === 'number') return value === 0 || value === 1;
  return typeof value !== 'string' || value.trim() === '';
}

/** Whether an expression is made of literals alone, as `[1, 2]` and `Decimal("1.5")` are. */
export function isLiteral(file: ParsedFile, node: SyntaxNode): boolean {
  const { call, names, value } = file.language.constructs;
  if (value(node) !== undefined || file.language.isInert(node)) return true;
  const called = call(node);
  const parts = node.children.filter(({ role }) => role !== 'type');
  if (!called) return !is(file, node, 'name') && parts.every((part) => isLiteral(file, part));
  const makes = names.makesValue.test(lastNameOf(file, node));
  return makes && called.args.length > 0 && called.args.every((arg) => isLiteral(file, arg));
}

/** The claims that make up a condition or an assertion, whatever joins them. */
export function claimsIn(file: ParsedFile, claim: Claim): Claim[] {
  if (claim.relation !== 'all' && claim.relation !== 'any') return [claim];
  return claim.operands.flatMap((part) => claimsIn(file, file.language.constructs.claim(part)));
}

/** The values of a file's constants, by name. */
export function constantsOf(file: ParsedFile): Map<string, SyntaxNode> {
  const entries = definitions(file).flatMap(({ kind, name, node }): [string, SyntaxNode][] => {
    const [first] = kind === 'constant' ? assignmentsIn(file, node) : [];
    return first ? [[name, first.value]] : [];
  });
  return new Map(entries);
}

/** A definition's function, without its decorators or the name that it is assigned to. */
export function functionIn(file: ParsedFile, definition: SyntaxNode): SyntaxNode | undefined {
  return partsOf(file, definition).find((part) => is(file, part, 'function'));
}

export function assignmentsIn(file: ParsedFile, node: SyntaxNode) {
  return node.walk().flatMap((part) => file.language.constructs.assignment(part) ?? []);
}

/** The value that a variable is given in one of these places, or else the expression itself. */
export function assignedTo(file: ParsedFile, places: SyntaxNode[], node: SyntaxNode): SyntaxNode {
  const all = places.flatMap((place) => assignmentsIn(file, place));
  return all.find(({ target }) => target.text === node.text)?.value ?? node;
}

/** The last name of what a call calls, or of any other expression. */
export function lastNameOf({ language }: ParsedFile, node: SyntaxNode): string {
  return language.constructs.chain(node).at(-1) ?? '';
}

export function importsOf({ root, language }: ParsedFile): Import[] {
  return root.walk().flatMap(language.constructs.imports);
}

const origins = new WeakMap<ParsedFile, Map<string, string>>();

function originsIn(file: ParsedFile): Map<string, string> {
  const known =
    origins.get(file) ?? new Map(importsOf(file).map(({ name, origin }) => [name, origin]));
  origins.set(file, known);
  return known;
}

export function isImported(file: ParsedFile, node: SyntaxNode): boolean {
  return originsIn(file).has(file.language.constructs.chain(node)[0] ?? '');
}

/** The dotted name of an expression, in which an imported name is replaced by its origin. */
export function resolve(file: ParsedFile, node: SyntaxNode): string {
  const [first = '', ...rest] = file.language.constructs.chain(node);
  return [originsIn(file).get(first) ?? first, ...rest].join('.');
}

/** Each call at or below a node, with the resolved name of what it calls. */
export function callsIn(file: ParsedFile, node: SyntaxNode) {
  return node.walk().flatMap((part) => {
    const call = file.language.constructs.call(part);
    return call ? [{ ...call, node: part, name: resolve(file, call.callee) }] : [];
  });
}

/** What a block returns, apart from the functions inside it. An expression is its own result. */
export function resultsOf(file: ParsedFile, body: SyntaxNode): SyntaxNode[] {
  if (!is(file, body, 'block')) return [body];
  return body
    .walk((child) => !is(file, child, 'function'))
    .flatMap((node) => (is(file, node, 'return') ? node.children : []));
}

export function quoted({ text }: { text: string }): string {
  return `\`${clip(text.replace(/\s+/g, ' '), 50)}\``;
}
