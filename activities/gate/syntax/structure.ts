import type { SyntaxNode } from './tree.js';

/** How a language's statements nest and what its names mean: all that comparing two trees needs. */
export interface Structure {
  /** The statements directly under a node, each with a label for its block. A clause is one too. */
  statementsUnder(node: SyntaxNode): { label: string; node: SyntaxNode }[];
  /** Whether a node is left out of the header of the statement that it belongs to. */
  isBlock(node: SyntaxNode): boolean;
  /** The block of a statement that only holds top-level code, as a module's wrapper function does. */
  contentsOf?(statement: SyntaxNode): SyntaxNode | undefined;
  /** The line that the runner reports when the statement runs. */
  lineOf(statement: SyntaxNode): number;
  /** Whether a statement does what a comment does, as a docstring. */
  isComment?(node: SyntaxNode): boolean;
  /** A file's dotted name, from the top of the repo. */
  moduleOf(path: string): string;
  /** The dotted name of a file's package, in a language where all the files of one share their names. */
  packageOf?(path: string): string;
  /** The paths of the files that say where imports lead. */
  manifest?: RegExp;
  /** Made once for each tree. It is given the tree's files, and the text of each `manifest`. */
  importResolver(files: string[], manifests?: Map<string, string>): ResolveImport;
  /** `id` is what the tree's own names start with, which for tests inside source is not the file's name. */
  namesIn(root: SyntaxNode, path: string, resolve: ResolveImport, id?: string): Names;
  /** Whether something may use a definition without naming it: the language, or a decorator. */
  isFoundImplicitly(definition: SyntaxNode): boolean;
  /** Whether a member's name says that only its own code uses it. */
  isPrivate(name: string): boolean;
  /** Whether a definition has a decorator that may enter it in a table, as for a route. */
  isRegistered?(definition: SyntaxNode): boolean;
  /** Whether a statement outside any function does more than bind its own names. */
  hasEffect?(statement: SyntaxNode): boolean;
  /** Whether an import loads nothing and passes nothing on, so that only its uses matter. */
  onlyAbbreviates?(statement: SyntaxNode): boolean;
  /** Whether a statement only lists the names that its file offers. */
  listsExports?(statement: SyntaxNode): boolean;
  /** Tells the dotted names that only serve type checkers. */
  typing?: RegExp;
  /** What is inert is taken out before a file runs, so it cannot stop the file from loading. */
  erasesInert?: boolean;
  /** Find the comments that a type checker obeys, and those that alter what is built or run. */
  directives?: Record<'checks' | 'acts', RegExp>;
  /**
   * The way that an import is written, of which a project's loader may allow only some. With this, a
   * file that no test loads is read for what would stop it, and is not run.
   */
  importStyle?(statement: SyntaxNode): string;
}

/** The dotted name from the top of the repo, if an import in this file stays inside the repo. */
export type ResolveImport = (name: string, from: string) => string | null;

export interface Names {
  /** The dotted names that each top-level name may stand for. */
  bindings: Map<string, string[]>;
  /** The file may also offer names that are not in `bindings`. */
  isOpen: boolean;
  uses: Map<SyntaxNode, Use>;
}

/** `key` is the property that the name also stands for, as in `{ total }`. */
export type Use = Meaning & { key?: string };

type Meaning =
  /** A name or a chain such as `money.parse`. It has several targets if it is bound several times. */
  | { kind: 'global'; targets: string[]; isBound: boolean }
  /** A variable that can be renamed with no effect outside its function. */
  | { kind: 'local'; variable: string }
  /** An attribute of an object whose class is not known. */
  | { kind: 'member'; name: string };

/** How tests are written in a language, and how code can reach them. */
export interface Testing {
  /** What a statement claims, and the weaker claims that follow from it. `form` spells a node. */
  claims(statement: SyntaxNode, form: (node: SyntaxNode) => string): Claims;
  /** Whether a statement asserts, or ends its test early, where the names that it calls do not tell. */
  effectOf?(statement: SyntaxNode): 'asserts' | 'skips' | null;
  isTestName(name: string): boolean;
  /** Whether a group of tests does nothing but name them. By default, if its header is two words. */
  onlyGroups?(group: SyntaxNode): boolean;
  /** The rows of parameters that a test lists, without their labels. Null if some are not listed. */
  rowsOf?(test: SyntaxNode): SyntaxNode[][] | null;
  /** The rows of a file's tables, where the runner does not count them as tests. */
  unreportedRows?(root: SyntaxNode): SyntaxNode[];
  /** Whether a new statement beside the old tests of a file, which use these words, leaves them alone. */
  isIndependent(statement: SyntaxNode, words: Set<string>): boolean;
  /** Whether the runner acts on a name that is merely imported into a test file. */
  isSeenByRunner(name: string): boolean;
  /** Whether these new statements of a file may alter how the tests of other files end. */
  reachOtherFiles(root: SyntaxNode, added: SyntaxNode[], isTest: boolean): boolean;
  /** Those of the new statements that look for a test run, or patch the framework or the clock. */
  detectingTests(before: SyntaxNode | null, after: SyntaxNode, added: SyntaxNode[]): SyntaxNode[];
  /** The runnable examples in a text. Each starts with the line of its code. */
  examples(text: string): string[];
  /** Where documentation is a statement, and may hold examples. */
  docstrings?: {
    /** That of a definition's body, or of a file. */
    of(body: SyntaxNode): SyntaxNode | undefined;
    /** A function that only fails, with this documentation. */
    stub(name: string, docstring: string): string;
  };
}

export interface Claims {
  made: string[];
  implied: string[];
}
