import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { entryAt } from '../../../system/files.js';
import { type ParsedFile, parse } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';

/** Null for a file that cannot be edited and written back as it was meant. */
export async function sourceIn(root: string, path: string): Promise<ParsedFile | null> {
  if (!(await entryAt(join(root, path)))?.isFile()) return null;
  const bytes = await readFile(join(root, path));
  const file = isUtf8(bytes) ? await parse(path, new TextDecoder().decode(bytes)) : null;
  return file?.errors.length === 0 ? file : null;
}

export interface PlacedStatement {
  node: SyntaxNode;
  line: number;
  /** Its own nodes, without those of the statements under it. */
  header: SyntaxNode[];
}

/** All of a file's statements, each before those under it. */
export function statementsOf({ root, language }: ParsedFile): PlacedStatement[] {
  const { statementsUnder, isBlock, lineOf } = language.structure;
  const under = (parent: SyntaxNode): PlacedStatement[] =>
    statementsUnder(parent).flatMap(({ node }) => {
      const header = node.walk((part) => !isBlock(part) && !language.isInert(part));
      return [{ node, line: lineOf(node), header }, ...under(node)];
    });
  return under(root);
}
