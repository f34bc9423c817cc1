import { hasTitles, isTitle } from '../../../rules/gate/title-names.js';
import { type Definition, definitions } from '../syntax/definitions.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { namesIn } from './code.js';

export interface ReadWitness {
  id: string;
  /** Null if the test's file is not code that can be parsed. */
  file: ParsedFile | null;
  /** It failed on an assertion without the change, so its checks tell some results apart. */
  failedOnAssertion: boolean;
}

export interface WitnessCode {
  file: ParsedFile;
  test: Definition;
  /** The test, and the helpers, fixtures and constants of its file that it leads to. */
  parts: SyntaxNode[];
  failedOnAssertion: boolean;
}

function namesAlong({ name, owner }: Definition): string[] {
  return [...(owner ? namesAlong(owner) : []), name];
}

/** The one test that an id fits best. */
function titled(all: Definition[], id: string): Definition | undefined {
  const fitting = all
    .filter((one) => isTitle(one.name) && hasTitles(id, namesAlong(one), true))
    .sort((a, b) => b.qualifiedName.length - a.qualifiedName.length);
  return fitting[0]?.qualifiedName === fitting[1]?.qualifiedName ? undefined : fitting[0];
}

function codeOf({ id, file, failedOnAssertion }: ReadWitness): WitnessCode | null {
  if (!file) return null;
  const all = definitions(file).filter(({ kind }) => kind !== 'class');
  const name = file.language.constructs.testName(id);
  const test = all.findLast(({ qualifiedName }) => qualifiedName === name) ?? titled(all, id);
  if (!test) return null;

  const reached = new Set([test]);
  for (const { node, name } of reached) {
    const used = new Set(namesIn(file, node));
    for (const other of all) if (other.name !== name && used.has(other.name)) reached.add(other);
  }
  return { file, test, parts: [...reached].map(({ node }) => node), failedOnAssertion };
}

/** One entry for each test function, and null for one that cannot be found, such as a doctest. */
export function witnessCode(witnesses: ReadWitness[]): (WitnessCode | null)[] {
  const byFunction = new Map<string, ReadWitness>();
  for (const witness of witnesses) {
    const key = `${witness.file?.path} ${witness.file?.language.constructs.testName(witness.id)}`;
    if (!byFunction.get(key)?.failedOnAssertion) byFunction.set(key, witness);
  }
  // The rows of a table may each have a title of their own.
  const code = [...byFunction.values()]
    .sort((a, b) => Number(b.failedOnAssertion) - Number(a.failedOnAssertion))
    .map(codeOf);
  return code.filter(
    (one, at) => code.findIndex((other) => other?.test.node === one?.test.node) === at,
  );
}
