import type { DiffInteger, FunctionName } from '../../../rules/gate/replay/calls.js';
import { type Definition, definitions } from '../syntax/definitions.js';
import { normalForm } from '../syntax/normal-form.js';
import { type ParsedFile, parse } from '../syntax/parse.js';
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

type Described = Definition & { file: ParsedFile; form: string };

/** The operators of a comparison, in every language. */
const COMPARISON = /^([<>]=?|[=!]==?)$/;
/** A larger constant is a table, whose integers are data. */
const MOST_NODES_IN_A_NUMBER = 8;

async function definedIn(path: string, text: string | null): Promise<Described[]> {
  const file = text === null ? null : await parse(path, text);
  if (!file) return [];
  return definitions(file).map((each) => ({
    ...each,
    file,
    form: normalForm(each.node, file.language),
  }));
}

function integersAt({ language }: ParsedFile, node: SyntaxNode): number[] {
  const value = language.constructs.value(node);
  if (typeof value !== 'number' || !Number.isSafeInteger(value)) return [];
  return [isNegated(node) ? -value : value];
}

function isNegated({ parent }: SyntaxNode): boolean {
  return parent?.tokens.length === 2 && parent.tokens[0]?.type === '-';
}

function boundedBy({ language }: ParsedFile, node: SyntaxNode): DiffInteger['bounds'] {
  const { claim } = language.constructs;
  // A constant may be a member, as in `self.LIMIT`.
  const around = node
    .ancestors()
    .slice(0, 2)
    .find(({ tokens }) => tokens.some(({ type }) => COMPARISON.test(type)));
  if (!around) return null;
  return around.children.some((part) => claim(part).relation === 'length') ? 'length' : 'number';
}

/** The integers on the lines that the other side lacks, and in the constants and defaults that those lines name. */
function integersIn(
  changed: Described[],
  others: Described[],
  constants: Described[],
): DiffInteger[] {
  const linesOf = ({ node }: Described): string[] =>
    node.text.split('\n').map((line) => line.trim());
  return changed.flatMap((definition) => {
    const { file, qualifiedName, node: whole } = definition;
    const old = new Set(
      others.filter((one) => one.qualifiedName === qualifiedName).flatMap(linesOf),
    );
    const lines = linesOf(definition);
    const defaults = file.language.constructs.parameters(whole) ?? [];
    const named = [
      ...constants,
      ...defaults.map(({ name, fallback }) => ({ name, node: fallback })),
    ]
      .map(({ name, node }) => ({ name, parts: node?.walk() ?? [] }))
      .filter(({ parts }) => parts.length <= MOST_NODES_IN_A_NUMBER);

    return whole
      .walk()
      .filter(({ line, tokens }) => tokens.length === 0 && !old.has(lines[line - whole.line] ?? ''))
      .flatMap((node) =>
        [node, ...named.filter(({ name }) => name === node.text).flatMap(({ parts }) => parts)]
          .flatMap((part) => integersAt(file, part))
          .map((value) => ({ value, bounds: boundedBy(file, node) })),
      );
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
      .map(({ file, qualifiedName }) => ({ path: file.path, name: qualifiedName }));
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
