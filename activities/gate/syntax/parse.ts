import { createRequire } from 'node:module';
import { LRUCache } from 'lru-cache';
import type { Parser, Tree, TreeCursor } from 'web-tree-sitter';
import type { FilePart } from '../../../rules/gate/analysis.js';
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
  /** The tree has only this part of the file. */
  part?: FilePart;
}

/** Functions over a tree recurse, and generated code can nest deeper than the stack allows. */
const MOST_DEPTH = 500;

let runtime: Promise<typeof import('web-tree-sitter')> | undefined;
const parsers = new Map<string, Promise<Parser>>();

async function loadParser(grammar: string): Promise<Parser> {
  runtime ??= import('web-tree-sitter').then(async (module) => {
    await module.Parser.init();
    return module;
  });
  const { Parser, Language } = await runtime;
  const file = createRequire(import.meta.url).resolve(grammar);
  return new Parser().setLanguage(await Language.load(file));
}

function nodeAt(
  cursor: TreeCursor,
  text: string,
  type: string,
  role: string | null,
  parent: SyntaxNode | null,
): SyntaxNode {
  const { startIndex, endIndex, startPosition, endPosition } = cursor;
  const [line, endLine] = [startPosition.row + 1, endPosition.row + 1];
  return new SyntaxNode(text, type, role, parent, startIndex, endIndex, line, endLine);
}

/** Copies the tree out of WebAssembly memory. Null if it is too deep. */
function copy(cursor: TreeCursor, text: string, language: Language): SyntaxNode | null {
  /** The children of a node that is dissolved inherit its role. */
  function copyChildren(parent: SyntaxNode, depth: number, inherited: string | null): boolean {
    if (!cursor.gotoFirstChild()) return true;
    if (depth > MOST_DEPTH) return false;
    do {
      const { nodeType, nodeIsNamed } = cursor;
      const role = cursor.currentFieldName ?? (nodeIsNamed ? inherited : null);
      const type =
        language.reshape && nodeIsNamed
          ? language.reshape(nodeType, text.slice(cursor.startIndex, cursor.endIndex), parent)
          : nodeType;
      const child = type === null ? parent : nodeAt(cursor, text, type, role, parent);
      if (/comment$|^line_continuation$/.test(nodeType) && !language.isDirective?.(child)) continue;
      if (!copyChildren(child, depth + 1, type === null ? role : null)) return false;
      if (type === null) continue;
      parent.tokens.push(child);
      if (nodeIsNamed) parent.children.push(child);
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
    language.regroup?.(parent);
    return true;
  }
  const root = nodeAt(cursor, text, cursor.nodeType, null, null);
  return copyChildren(root, 1, null) ? root : null;
}

/** Null unless the language has another spelling for the text, which parses. */
function respelled(parser: Parser, source: string, { respell }: Language): Tree | null {
  const soundTree = (text: string): Tree | null => {
    const tree = parser.parse(text);
    if (!tree?.rootNode.hasError) return tree;
    tree.delete();
    return null;
  };
  const parses = (text: string): boolean => {
    const tree = soundTree(text);
    tree?.delete();
    return tree !== null;
  };
  return respell ? soundTree(respell(source, parses)) : null;
}

/** One verdict asks for the same texts many times. The size is in characters. */
const recent = new LRUCache<string, ParsedFile>({
  maxSize: 400_000,
  sizeCalculation: (_, key) => key.length,
});

/** Null for a file that is in no known language, or nests too deeply. Callers share the tree. */
export async function parse(path: string, text: string): Promise<ParsedFile | null> {
  const key = `${path}\0${text}`;
  const file = recent.get(key) ?? (await parseAnew(path, text));
  if (file) recent.set(key, file);
  return file && { ...file };
}

async function parseAnew(path: string, text: string): Promise<ParsedFile | null> {
  const language = languageOf(path);
  if (!language) return null;
  const extension = language.extensions.find((end) => path.endsWith(end)) ?? '';
  const grammar = language.dialects?.[extension] ?? language.grammar;
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);

  // Tree-sitter does not count a lone carriage return as the end of a line.
  const source = text.replace(/\r(?!\n)/g, '\n');
  const tree = respelled(await parser, source, language) ?? (await parser).parse(source);
  if (!tree) return null;
  const cursor = tree.walk();
  try {
    const copied = copy(cursor, text, language);
    const root = copied && (language.rebuild?.(copied, text) ?? copied);
    if (root) root.role = extension;
    return root && { path, text, language, root, errors: misparsedIn(tree.rootNode, source) };
  } finally {
    cursor.delete();
    tree.delete();
  }
}
