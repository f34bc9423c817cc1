import type { SyntaxNode } from './tree.js';

/** How a language spells what the gate looks for when it reads a change. */
export interface Constructs {
  /** The grammar's node types for each thing. */
  types: Record<NodeKind, string[]>;
  /** The names along `a.b().c`. The first is empty if the chain starts with no name. */
  chain(node: SyntaxNode): string[];
  /** A literal that has no parts. */
  value(node: SyntaxNode): Value | undefined;
  call(node: SyntaxNode): { callee: SyntaxNode; args: SyntaxNode[] } | null;
  /** For `n++`, the value is the target itself. */
  assignment(node: SyntaxNode): { target: SyntaxNode; value: SyntaxNode; adds: boolean } | null;
  /** An `if`, a conditional expression, or one case of a switch. */
  branch(node: SyntaxNode): { condition: SyntaxNode; body: SyntaxNode } | null;
  /** Whether a list of two is a key and its value, as in those that a map is made of. */
  isEntry?(node: SyntaxNode): boolean;
  /** Whether a node of a test replaces a function of the language's own that only computes. */
  patchesBuiltIn?(node: SyntaxNode): boolean;
  /** What a call turns into text, in a language where that gives a function's code. */
  textTakenOf?(node: SyntaxNode): SyntaxNode | undefined;
  /** What an expression says when it is used as a condition. */
  claim(node: SyntaxNode): Claim;
  /** The operators that join conditions, if they are not `&&` and `||`. */
  joiners?: Record<'all' | 'any', string>;
  /** What a node of a test asserts, if it is an assertion. */
  assertion(node: SyntaxNode): Claim | null;
  /** Whether a statement or a decorator may be there only to refuse bad calls. */
  isCheck(node: SyntaxNode): boolean;
  /** A construct that stops errors, with the code that it guards. */
  handler(node: SyntaxNode): Handler | null;
  /** Without the receiver, such as `self`. Null for what is not a function. */
  parameters(definition: SyntaxNode): Parameter[] | null;
  /** The types that a function's callers depend on, where a compiler checks them. `roots` may define aliases. */
  signature?(definition: SyntaxNode, roots: SyntaxNode[]): string;
  /** Code that calls a name which does not exist fails to build, whatever is mocked. */
  checksNames?: boolean;
  /** Whether something other than its callers may fix its signature: a base class, a decorator. */
  followsProtocol(definition: SyntaxNode): boolean;
  /** What a statement imports. */
  imports(node: SyntaxNode): Import[];
  /** Whether a file offers a name to others. With no name: whether the file itself is public. */
  isPublic(root: SyntaxNode, path: string, name?: string): boolean;
  /**
   * Where a file says what it offers: each such name, with the one that it has inside. `*` stands for
   * names that its text does not show.
   */
  exports?(root: SyntaxNode): Map<string, string>;
  /** The names that it offers to a type checker, which `exports` may leave out. */
  exportedTypes?(root: SyntaxNode): string[];
  /** Which of a file's `exports` reach callers outside the repo. It takes the place of `indexOf`. */
  publicExports?(path: string, tree: SourceTree): Promise<(name: string) => boolean>;
  /** An import statement that binds only these of its names, where no name may be bound twice. */
  importOf?(statement: SyntaxNode, names: string[]): string;
  /** The file that gathers the public names of this one's package. */
  indexOf?(path: string): string;
  /** The qualified name of the function that a test id stands for. */
  testName(id: string): string;
  /** Each is tried on a whole dotted name, after imports are resolved. */
  names: Record<NameKind, RegExp> & Partial<Record<OptionalNameKind, RegExp>>;
}

export interface SourceTree {
  paths: string[];
  read(path: string): Promise<{ root: SyntaxNode } | null>;
  text(path: string): Promise<string | null>;
}

type NodeKind =
  | 'name'
  | 'member'
  | 'index'
  | 'block'
  | 'function'
  | 'decorator'
  | 'return'
  | 'raise'
  | 'assert'
  /** Leaves a loop, or one round of it. */
  | 'jump'
  /** A key with its value. */
  | 'pair'
  /** A collection that is written out or built in place. */
  | 'list'
  /** Arithmetic, and text that is put together. */
  | 'computed'
  /** The fixed part of a string. */
  | 'text';

type NameKind =
  | 'network'
  | 'subprocess'
  | 'evaluation'
  /** Tells who is calling. */
  | 'caller'
  | 'joinsPath'
  | 'readsFile'
  | 'writesFile'
  /** Constructors that make a literal of literals, as for a date. */
  | 'makesValue'
  /** Methods that the language itself calls, and has a default for. */
  | 'special'
  /** The last name of a function or a field that says yes or no. */
  | 'predicate'
  | 'logs'
  | 'prints'
  /** Methods that remember or use up something in their object. */
  | 'accumulates'
  /** Methods that stand for a comparison. */
  | 'comparison'
  /** Constants that only describe the package, such as its version. */
  | 'metadata';

/** Not every language has these. */
type OptionalNameKind =
  /** The last name of a function that asserts. */
  | 'asserts'
  /** The last name of a function that ends a test without failing it. */
  | 'skips'
  /** Gives the text or the tree of code. */
  | 'sourceText'
  /** The member that holds a module's path. */
  | 'moduleFile'
  | 'findsFolder'
  /** What holds the result of a function that could have failed. */
  | 'success'
  /** What lets a module have names that its text does not show. */
  | 'makesNames'
  /** The last name of a function that puts one text in the place of another. */
  | 'replaces'
  /** Decorators that leave a function's results as they are. */
  | 'transparent'
  /** Functions whose result does not tell their argument's contents. */
  | 'identity'
  | 'inequality'
  /** The method that gives an object's length. */
  | 'length'
  /** How a method refers to its own object. */
  | 'receiver'
  /** A call, a space and the argument that lets its mock stand for something that does not exist. */
  | 'inventsMock';

export type Value = string | number | boolean | null;

export interface Claim {
  relation:
    | 'all'
    | 'any'
    | 'equal'
    | 'among'
    | 'differs'
    | 'bound'
    | 'type'
    | 'length'
    | 'exists'
    | 'true'
    | 'called'
    | 'raises-anything'
    | 'raises-nothing'
    /** Something precise that has no name here, such as an error of one class. */
    | 'other';
  operands: SyntaxNode[];
}

export interface Handler {
  guarded: SyntaxNode;
  body: SyntaxNode | null;
  /** The name that the error is given. */
  error: string | null;
  catches: 'everything' | 'assertions' | 'some';
}

export interface Parameter {
  name: string;
  /** How a caller can pass it. */
  by: 'position' | 'keyword' | 'either' | 'other-positions' | 'other-keywords';
  optional: boolean;
  /** Nothing checks a call against it, so callers may leave it out. */
  isUnchecked?: boolean;
  /** Its default value. */
  fallback?: SyntaxNode;
}

export interface Import {
  /** The name that it binds; `*` for all that the module has. */
  name: string;
  /** What that name stands for, with dots, as in `billing.store.load`. */
  origin: string;
  /** What is loaded. It is longer than the origin in Python's `import a.b`. */
  loaded: string;
}
