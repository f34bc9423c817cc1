import type { Constructs } from './constructs.js';
import type { Edit } from './edit.js';
import type { Probing } from './probing.js';
import type { Structure, Testing } from './structure.js';
import type { SyntaxNode } from './tree.js';

/** All that the gate's syntax work knows of one language. */
export interface Language {
  name: string;
  extensions: string[];
  /** The grammar's WebAssembly file, as a module specifier. */
  grammar: string;
  /** The extensions that take another grammar. */
  dialects?: Record<string, string>;
  /** Adds nodes, as by giving `if (a) b;` a block. Called on each node once it has its children. */
  regroup?(node: SyntaxNode): void;
  /** The type that a node gets in place of the grammar's. Null gives its children to its parent. */
  reshape?(type: string, text: string, parent: SyntaxNode): string | null;
  /** Whether the tools act on a comment. It then stays in the tree. Its parent has only what is before it. */
  isDirective?(comment: SyntaxNode): boolean;
  /** A text of the same length that the grammar makes more of. Nodes still have the file's own text. */
  respell?(text: string, parses: (text: string) => boolean): string;
  /** Makes the whole tree anew, where the shape of a node depends on those around it. */
  rebuild?(root: SyntaxNode, text: string): SyntaxNode;
  /** What a node defines, if anything. The node includes decorators and the like. */
  defines(node: SyntaxNode): Defined | null;
  /** Whether a node has no effect at run time, such as a docstring or most annotations. */
  isInert(node: SyntaxNode): boolean;
  /** Whether a token or a node is only layout, such as a trailing comma. */
  isLayout(node: SyntaxNode): boolean;
  /** The type that a node is compared as; null if it only wraps its children, as parentheses do. */
  comparedAs(node: SyntaxNode): string | null;
  /** The one spelling of a string or number that can be written in several ways; else null. */
  literal(node: SyntaxNode): string | null;
  structure: Structure;
  testing: Testing;
  constructs: Constructs;
  /** Left out if the language's runner has probes of its own, as Python's does. */
  probing?: Probing;
  /** For a language that keeps tests in its files of source. */
  inlineTests?: InlineTests;
  /** For a compiler that refuses what is left over when code is taken out. */
  leftovers?: {
    /** Further edits, which keep an import or a variable that lost its last use from being an error. */
    repairs(root: SyntaxNode, edits: Edit[]): Edit[];
    /** An error that comes of putting back part of the old code, and says nothing of the new. */
    error: RegExp;
  };
  /** For declarations that can share a keyword, as in Go's `var ( … )`. */
  groups?: {
    /** The declarations in a node that only groups them; else null. */
    members(node: SyntaxNode): SyntaxNode[] | null;
    /** A declaration's text for the inside of this group, or with none for standing alone. Null if it cannot go there. */
    textIn(declaration: SyntaxNode, group?: SyntaxNode): string | null;
  };
}

export interface Defined {
  kind: 'function' | 'class' | 'constant';
  /** For a test or a group of tests that has a title instead, what `titleName` makes of that. */
  name: string;
  body?: SyntaxNode;
  /** For a method that stands outside its class: what names the class. */
  receiver?: SyntaxNode;
}

export interface InlineTests {
  /** Whether a definition or an import is compiled for tests alone. */
  isTest(node: SyntaxNode): boolean;
  /** Whether only the code after it can use it. */
  precedesItsUsers(node: SyntaxNode): boolean;
  /** Whether it has to come before all definitions. */
  isPreamble(node: SyntaxNode): boolean;
  /** Gives `source` the other's doctests and moves no line. `items` are those whose doctests differ. */
  withDoctestsOf(source: Parsed, other: Parsed): { edits: Edit[]; items: string[] };
}

/** A file's text and its tree. */
export interface Parsed {
  text: string;
  root: SyntaxNode;
}
