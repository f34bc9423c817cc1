import { type Definition, definitions } from '../definitions.js';
import type { ParsedFile } from '../parse.js';
import type { Names, ResolveImport } from '../structure.js';
import type { SyntaxNode } from '../tree.js';

/** A statement without the blocks under it. */
export interface Statement {
  module: Module;
  node: SyntaxNode;
  line: number;
  parent: Statement | null;
  /** Which of its parent's blocks holds it. */
  label: string;
  /** What it defines, unless that is local to a function. */
  definition?: Definition;
  /** The statement that holds the nearest function around it. */
  function: Statement | null;
  isImport: boolean;
}

/** One version of a file, as a flat list of statements that is the same whatever its layout. */
export interface Module extends ParsedFile {
  /** Its dotted name. */
  id: string;
  isTest: boolean;
  names: Names;
  /** Each with the dotted name of what it loads, from the top of the repo if it is in there. */
  imports: { statement: SyntaxNode; name: string; target: string }[];
  definitions: Definition[];
  statements: Statement[];
}

/** Whether a node is in the function that a statement defines, or in one among its expressions. */
function isInFunctionOf({ node, module: { language } }: Statement, inner: SyntaxNode): boolean {
  const kind = language.defines(node)?.kind;
  if (kind === 'function' || kind === 'class') return kind === 'function';
  if (language.structure.contentsOf?.(node)) return false;
  const around = inner.ancestors();
  return around
    .slice(0, around.indexOf(node) + 1)
    .some(({ type }) => language.constructs.types.function.includes(type));
}

/** The tests in a file of source are a module of their own. */
function idOfFile({ path, part, language }: ParsedFile): string {
  return language.structure.moduleOf(path) + (part === 'test' ? '_tests_inside' : '');
}

export function moduleOf(file: ParsedFile, isTest: boolean, resolve: ResolveImport): Module {
  const { path, root, language } = file;
  const { structure, constructs } = language;
  const id = idOfFile(file);
  const names = structure.namesIn(root, path, resolve, id);
  const imports = root
    .walk((node) => !language.isInert(node))
    .flatMap((statement) =>
      constructs
        .imports(statement)
        .map(({ name, loaded }) => ({ statement, name, target: resolve(loaded, path) ?? loaded })),
    );
  const module: Module = { ...file, id, isTest, names, imports, definitions: [], statements: [] };
  const defined = new Map(definitions(file).map((definition) => [definition.node, definition]));
  const importing = new Set(imports.map(({ statement }) => statement));

  function addUnder(parent: Statement | null): void {
    for (const { label, node } of structure.statementsUnder(parent?.node ?? root)) {
      const isFunction = parent && isInFunctionOf(parent, node);
      const definition = defined.get(node);
      const statement: Statement = {
        ...{ module, node, parent, label, definition },
        line: structure.lineOf(node),
        function: isFunction ? parent : (parent?.function ?? null),
        isImport: importing.has(node),
      };
      module.statements.push(statement);
      if (definition) module.definitions.push(definition);
      addUnder(statement);
    }
  }
  addUnder(null);
  return module;
}

/** What the names of a file's definitions start with: its own name, or that of its package. */
export function namespaceOf(file: ParsedFile): string {
  return file.language.structure.packageOf?.(file.path) ?? idOfFile(file);
}

export function idOf(module: Module, { qualifiedName }: Definition): string {
  return `${namespaceOf(module)}.${qualifiedName}`;
}

/** The statement and those around it, the nearest first. */
export function lineage(statement: Statement | null): Statement[] {
  return statement ? [statement, ...lineage(statement.parent)] : [];
}

/** The nodes of a statement's header. */
export function headerPartsOf({ node, module }: Statement): SyntaxNode[] {
  return node.walk((part) => !module.language.structure.isBlock(part));
}

/** `a.b.c`, `a.b` and `a`. */
export function prefixesOf(name: string): string[] {
  const parts = name.split('.');
  return parts.map((_, index) => parts.slice(0, parts.length - index).join('.'));
}

export function lastName(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1);
}

const MOST_HOPS = 10;

/** Follows a dotted name through the modules that only pass it on. */
export function follower(modules: Module[]): (name: string) => string {
  const passedOn = new Map<string, string>();
  for (const { id, names } of modules) {
    for (const [name, [target, other]] of names.bindings)
      if (target && !other && name !== '*') passedOn.set(`${id}.${name}`, target);
  }
  return (start) => {
    let name = start;
    for (let hops = 0; hops < MOST_HOPS; hops++) {
      const prefix = prefixesOf(name).find((known) => passedOn.has(known));
      const target = prefix && passedOn.get(prefix);
      // A package may offer a function under the name of the module that defines it.
      if (!target || prefixesOf(name).includes(target)) break;
      name = target + name.slice(prefix.length);
    }
    return name;
  };
}
