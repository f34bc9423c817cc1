import type { DiffInteger, FunctionName } from '../../../rules/gate/replay/calls.js';
import { type Definition, definitions } from '../syntax/definitions.js';
import { normalForm } from '../syntax/normal-form.js';
import { parse } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';

export interface SourceRevision {
  path: string;
  before: string | null;
  after: string | null;
}

/** What a change alters, leaving out what it only moves. */
export interface ChangedCode {
  /** Those that both sides have. */
  functions: FunctionName[];
  oneSided: FunctionName[];
  constants: string[];
  goneClasses: string[];
  integers: DiffInteger[];
}

type Described = Definition & { path: string; form: string };

/** The grammars' names for an integer, and the operators of a comparison, in every language. */
const INTEGER = /^(integer|number|int_literal|integer_literal)$/;
const COMPARISON = /^([<>]=?|[=!]==?)$/;
/** A larger constant is a table, whose integers are data. */
const MOST_NODES_IN_A_NUMBER = 8;

async function definedIn(path: string, text: string | null): Promise<Described[]> {
  const file = text === null ? null : await parse(path, text);
  if (!file) return [];
  return definitions(file).map((each) => ({
    ...each,
    path,
    form: normalForm(each.node, file.language),
  }));
}

function asInteger(node: SyntaxNode): DiffInteger[] {
  const isNegated = node.parent?.tokens.length === 2 && node.parent.tokens[0]?.type === '-';
  const value = Number(node.text.replaceAll('_', '')) * (isNegated ? -1 : 1);
  const around = (isNegated ? node.parent : node)?.parent;
  const isBoundary = around?.tokens.some(({ type }) => COMPARISON.test(type)) ?? false;
  return Number.isSafeInteger(value) ? [{ value, isBoundary }] : [];
}

/** The integers on the lines that the other side lacks, and in the constants that those lines name. */
function integersIn(
  changed: Described[],
  others: Described[],
  constants: Described[],
): DiffInteger[] {
  const linesOf = ({ node }: Described): string[] =>
    node.text.split('\n').map((line) => line.trim());
  return changed.flatMap((definition) => {
    const old = new Set(
      others
        .filter(({ qualifiedName }) => qualifiedName === definition.qualifiedName)
        .flatMap(linesOf),
    );
    const lines = linesOf(definition);
    const nodes = definition.node
      .walk()
      .filter(({ line }) => !old.has(lines[line - definition.node.line] ?? ''));
    const names = new Set(
      nodes.filter(({ tokens }) => tokens.length === 0).map(({ text }) => text),
    );
    const named = constants
      .filter(({ name }) => names.has(name))
      .map(({ node }) => node.walk())
      .filter(({ length }) => length <= MOST_NODES_IN_A_NUMBER)
      .flat();
    return [...nodes, ...named].filter(({ type }) => INTEGER.test(type)).flatMap(asInteger);
  });
}

export async function changedCode(revisions: SourceRevision[]): Promise<ChangedCode> {
  const sideOf = async (side: 'before' | 'after'): Promise<Described[]> =>
    (await Promise.all(revisions.map((each) => definedIn(each.path, each[side])))).flat();
  const [before, after] = [await sideOf('before'), await sideOf('after')];
  const notIn = (mine: Described[], theirs: Described[]): Described[] => {
    const known = new Set(theirs.map(({ qualifiedName, form }) => `${qualifiedName} ${form}`));
    return mine.filter(
      ({ kind, qualifiedName, form }) => kind !== 'class' && !known.has(`${qualifiedName} ${form}`),
    );
  };
  const [old, current] = [notIn(before, after), notIn(after, before)];

  const has = (side: Described[], one: Described): boolean =>
    side.some(({ qualifiedName }) => qualifiedName === one.qualifiedName);
  const isConstant = ({ kind }: Described): boolean => kind === 'constant';
  const named = (list: Described[]): FunctionName[] =>
    list
      .filter((each) => !isConstant(each))
      .map(({ path, qualifiedName }) => ({ path, name: qualifiedName }));
  const constants = [...before, ...after].filter(isConstant);
  return {
    functions: named(old.filter((each) => has(after, each))),
    oneSided: named([
      ...old.filter((each) => !has(after, each)),
      ...current.filter((each) => !has(before, each)),
    ]),
    constants: old
      .filter((each) => isConstant(each) && !each.name.startsWith('__'))
      .map(({ name }) => name),
    goneClasses: before
      .filter((each) => each.kind === 'class' && !has(after, each))
      .map(({ name }) => name),
    integers: [...integersIn(old, after, constants), ...integersIn(current, before, constants)],
  };
}
