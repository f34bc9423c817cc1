import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { entryAt } from '../../../system/files.js';
import { testsIn } from '../syntax/inline-tests.js';
import { type ParsedFile, parse } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';

/** Null for a file that cannot be edited and written back as it was meant. */
export async function sourceIn(root: string, path: string): Promise<ParsedFile | null> {
  if (!(await entryAt(join(root, path)))?.isFile()) return null;
  const bytes = await readFile(join(root, path));
  const file = isUtf8(bytes) ? await parse(path, new TextDecoder().decode(bytes)) : null;
  return file?.errors.length === 0 ? file : null;
}

interface PlacedStatement {
  node: SyntaxNode;
  line: number;
  /** Its own nodes, without those of the statements under it. */
  header: SyntaxNode[];
  /** It belongs to tests that the file holds beside its source. */
  isInTests: boolean;
}

/** All of a file's statements, each before those under it. */
export function statementsOf(file: ParsedFile): PlacedStatement[] {
  const { root, language } = file;
  const tests = new Set(testsIn(file));
  const { statementsUnder, isBlock, lineOf } = language.structure;
  const under = (parent: SyntaxNode, inTests = false): PlacedStatement[] =>
    statementsUnder(parent).flatMap(({ node }) => {
      const header = node.walk((part) => !isBlock(part) && !language.isInert(part));
      const isInTests = inTests || tests.has(node);
      return [{ node, line: lineOf(node), header, isInTests }, ...under(node, isInTests)];
    });
  return under(root);
}
