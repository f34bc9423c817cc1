import { createRequire } from 'node:module';
import type { Parser, TreeCursor } from 'web-tree-sitter';
import type { Language } from './language.js';
import { languageOf } from './languages.js';
import { type Misparsed, misparsedIn } from './misparsed.js';
import { SyntaxNode } from './tree.js';

export interface ParsedFile {
  path: string;
  text: string;
  language: Language;
  root: SyntaxNode;
  /** Where the tree cannot be trusted. A grammar rejects some valid code. */
  errors: Misparsed[];
}

/** Functions over a tree recurse, and generated code can nest deeper than the stack allows. */
const MOST_DEPTH = 500;

let runtime: Promise<typeof import('web-tree-sitter')> | undefined;
const parsers = new Map<Language, Promise<Parser>>();

async function loadParser({ grammar }: Language): Promise<Parser> {
  runtime ??= import('web-tree-sitter').then(async (module) => {
    await module.Parser.init();
    return module;
  });
  const { Parser, Language } = await runtime;
  const file = createRequire(import.meta.url).resolve(grammar);
  return new Parser().setLanguage(await Language.load(file));
}

/** Copies the tree out of WebAssembly memory. Null if it is too deep. */
function copy(
  cursor: TreeCursor,
  text: string,
  parent: SyntaxNode | null,
  depth: number,
): SyntaxNode | null {
  if (depth > MOST_DEPTH) return null;
  const { nodeType, currentFieldName, startIndex, endIndex, startPosition, endPosition } = cursor;
  const [line, endLine] = [startPosition.row + 1, endPosition.row + 1];
  const node = new SyntaxNode(
    text,
    nodeType,
    currentFieldName,
    parent,
    startIndex,
    endIndex,
    line,
    endLine,
  );
  if (!cursor.gotoFirstChild()) return node;
  do {
    if (/comment$|^line_continuation$/.test(cursor.nodeType)) continue;
    const isNamed = cursor.nodeIsNamed;
    const child = copy(cursor, text, node, depth + 1);
    if (!child) return null;
    node.tokens.push(child);
    if (isNamed) node.children.push(child);
  } while (cursor.gotoNextSibling());
  cursor.gotoParent();
  return node;
}

/** Null for a file that is in no known language, or nests too deeply. */
export async function parse(path: string, text: string): Promise<ParsedFile | null> {
  const language = languageOf(path);
  if (!language) return null;
  const parser = parsers.get(language) ?? loadParser(language);
  parsers.set(language, parser);

  // Tree-sitter does not count a lone carriage return as the end of a line.
  const source = text.replace(/\r(?!\n)/g, '\n');
  const tree = (await parser).parse(source);
  if (!tree) return null;
  const cursor = tree.walk();
  try {
    const root = copy(cursor, text, null, 0);
    return root && { path, text, language, root, errors: misparsedIn(tree.rootNode, source) };
  } finally {
    cursor.delete();
    tree.delete();
  }
}
