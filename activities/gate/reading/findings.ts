import { definitions } from '../syntax/definitions.js';
import { normalForm } from '../syntax/normal-form.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { is } from './code.js';

/** A changed file of code. A side is null if the file is not there. */
export interface ChangedCode {
  path: string;
  before: ParsedFile | null;
  after: ParsedFile | null;
}

/** The files of the new tree, for what a changed file refers to. */
export interface Tree {
  paths: string[];
  read(path: string): Promise<ParsedFile | null>;
  text(path: string): Promise<string | null>;
}

export interface ChangeToRead {
  /** The changed source that parses. */
  source: ChangedCode[];
  /** The changed tests, and those that failed before the change. */
  tests: ParsedFile[];
  tree: Tree;
}

export interface Finding {
  file: ParsedFile;
  node: SyntaxNode;
  /** Follows the file and line, to make a sentence. */
  why: string;
}

export function sentenceOf({ file, node, why }: Finding): string {
  return `${file.path}:${node.line} ${why}`;
}

function shapeOf({ file, node }: Finding): string {
  return normalForm(node, file.language, (part) => (is(file, part, 'name') ? '_' : undefined));
}

function placeOf({ file, node }: Finding): string {
  const around = definitions(file).findLast(
    (one) => one.node.start <= node.start && node.end <= one.node.end,
  );
  return `${file.path} ${around?.qualifiedName}`;
}

/**
 * What a check finds in the new code and did not find in the old. Each old finding excuses one new
 * one: itself, wherever it has moved and whatever was renamed, or else one in the same definition.
 */
export function introduced(
  changed: ChangedCode[],
  check: (file: ParsedFile) => Finding[],
): Finding[] {
  let found = changed.flatMap(({ after }) => (after ? check(after) : []));
  if (found.length === 0) return [];
  let old = changed.flatMap(({ before }) => (before ? check(before) : []));

  for (const keyOf of [(one: Finding) => placeOf(one) + shapeOf(one), shapeOf, placeOf]) {
    const keys: (string | null)[] = old.map(keyOf);
    found = found.filter((finding) => {
      const index = keys.indexOf(keyOf(finding));
      if (index >= 0) keys[index] = null;
      return index < 0;
    });
    old = old.filter((_, index) => keys[index] !== null);
  }
  return found;
}
