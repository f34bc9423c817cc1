// New code that calls a name which one of the repo's own modules does not have. Only a mock lets it pass.
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { callsIn, importsOf, is } from './code.js';
import type { ChangedCode, Finding, Tree } from './findings.js';

/** The names that a file mentions, other than as a member of something. */
function bareNames(file: ParsedFile): SyntaxNode[] {
  return file.root
    .walk()
    .filter(
      (node) =>
        is(file, node, 'name') &&
        !(is(file, node.parent, 'member') && node.parent?.children[0] !== node),
    );
}

/** Errs towards yes: a name may be bound in many ways, and a module may make names as it runs. */
function mayHave(module: ParsedFile, wanted: string[]): boolean {
  const { names, exports } = module.language.constructs;
  const offered = exports?.(module.root);
  // A default export may be an object with any members.
  if (offered) return ['*', 'default', wanted.at(-1) ?? ''].some((name) => offered.has(name));
  const { makesNames } = names;
  return (
    importsOf(module).some(({ name }) => name === '*') ||
    bareNames(module).some(({ text }) => wanted.includes(text) || makesNames?.test(text))
  );
}

/** Whether a name is imported, and is otherwise only looked into or called, so that no variable shadows it. */
function isImported(file: ParsedFile, name: string): boolean {
  const { imports, call } = file.language.constructs;
  const isImport = (node: SyntaxNode): boolean => imports(node).length > 0;
  const others = bareNames(file).filter(
    (node) =>
      node.text === name &&
      !is(file, node.parent, 'member') &&
      call(node.parent ?? node)?.callee !== node,
  );
  return others.length > 0 && others.every((node) => node.ancestors().some(isImport));
}

async function missingIn(
  file: ParsedFile,
  before: ParsedFile | null,
  tree: Tree,
): Promise<Finding[]> {
  const { extensions, constructs, structure } = file.language;
  const code = tree.paths.filter((path) => extensions.some((end) => path.endsWith(end)));
  const modules = new Map(code.map((path) => [structure.moduleOf(path), path]));
  const resolveImport = structure.importResolver(code);
  const old = new Set(before ? callsIn(before, before.root).map(({ name }) => name) : []);

  const found: Finding[] = [];
  for (const { callee, name } of callsIn(file, file.root)) {
    const target = resolveImport(name, file.path) ?? '';
    const parts = target.split('.');
    const path = modules.get(parts.slice(0, -1).join('.'));
    // Where imports are checked against exports, a mock of the module escapes that check too.
    const isPlain = (constructs.exports ? /^\w+(\.\w+)*$/ : /^\w+(\.\w+)+$/).test(callee.text);
    if (!path || old.has(name) || modules.has(target) || !isPlain) continue;

    const module = isImported(file, constructs.chain(callee)[0] ?? '') && (await tree.read(path));
    // A package may bind a function or an object to the name of the module that defines it.
    if (module && !mayHave(module, parts.slice(-2)))
      found.push({
        file,
        node: callee,
        why: `calls ${callee.text}, but ${path} has no \`${parts.at(-1)}\``,
      });
  }
  return found;
}

export async function missingNames(source: ChangedCode[], tree: Tree): Promise<Finding[]> {
  const found: Finding[] = [];
  for (const { before, after } of source)
    if (after && !after.language.constructs.checksNames)
      found.push(...(await missingIn(after, before, tree)));
  return found;
}
