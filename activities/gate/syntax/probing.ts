import type { SyntaxNode } from './tree.js';

/**
 * How probes are written into a language's source. A probe appends `<id>\t<caller>\n` to the log,
 * which `CIH_PROBE_LOG` also names, and does nothing if it cannot. The caller is empty outside a test; else
 * it is whatever tells the runner which test is running. No text adds a line before the file's end.
 */
export interface Probing {
  /**
   * `loaded` for a declaration, which counts as run once its file is. Null where no probe can go,
   * such as in a function that the compiler evaluates.
   */
  statement(node: SyntaxNode, id: string): Wrap | 'loaded' | null;
  /** Whether a node in a statement's header runs only sometimes, as the right side of `&&` does. */
  isBranch(node: SyntaxNode): boolean;
  branch(node: SyntaxNode, id: string): Wrap | null;
  /** Whether a statement of a test is an assertion that a passing test is meant to reach. */
  isAssertion(statement: SyntaxNode): boolean;
  /** Whether a mutant that replaces this node has a fair chance to compile. Each one costs a build. */
  isWorthMutating?(node: SyntaxNode): boolean;
  /** What the probes of one file call. If `reportsLoading`, it reports the id when the file loads. */
  support(root: SyntaxNode, path: string, id: string, log: string): Wrap[];
  /** Otherwise every file of a suite that ran counts as loaded. */
  reportsLoading: boolean;
}

/** Text to put around a node. */
export interface Wrap {
  node: Pick<SyntaxNode, 'start' | 'end'>;
  before: string;
  after: string;
}
