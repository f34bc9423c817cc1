import type { Constructs } from './constructs.js';
import type { Probing } from './probing.js';
import type { Structure, Testing } from './structure.js';
import type { SyntaxNode } from './tree.js';

/** All that the gate's syntax work knows of one language. */
export interface Language {
  name: string;
  extensions: string[];
  /** The grammar's WebAssembly file, as a module specifier. */
  grammar: string;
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
}

export interface Defined {
  kind: 'function' | 'class' | 'constant';
  name: string;
  body?: SyntaxNode;
}
