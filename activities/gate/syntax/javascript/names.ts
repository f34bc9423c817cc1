// What each name in a file stands for.
import { posix } from 'node:path';
import type { Names, ResolveImport, Use } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { holdsDefinitions } from './definitions.js';
import { exportsOf } from './exports.js';
import { bindingsOf, importedBy, moduleOf, originOf } from './imports.js';
import {
  boundBy,
  call,
  chain,
  hasToken,
  isFunction,
  keyOf,
  outer,
  requiredBy,
  textOf,
} from './nodes.js';
import { isInert } from './spelling.js';
import { isTitleOfTest, testIn } from './titles.js';

/** By scope and name: what an import stands for, or null for a variable. */
type Scopes = Map<SyntaxNode, Map<string, string | null>>;

const BLOCK_SCOPE = /^(program|statement_block|switch_body|for_(in_)?statement|catch_clause)$/;
const TAKES_A_MODULE = /^(import|require\.resolve|(vi|jest)\.(\w*[mM]ock|\w+Actual))$/;
export const TAKES_A_NAME = /^(spyOn|spy|stub|method|replaceProperty)$/;

/** A function and its body are one scope. */
function isScope({ type, parent }: SyntaxNode): boolean {
  const isBody =
    type === 'statement_block' && (isFunction(parent) || /^switch_/.test(parent?.type ?? ''));
  return BLOCK_SCOPE.test(type) && !isBody;
}

/** The names that a node declares, and the scope that they go into. */
function declaredBy(node: SyntaxNode): [SyntaxNode | undefined, SyntaxNode[]] | undefined {
  const around = (isVar: boolean) =>
    node.ancestors().find((one) => isFunction(one) || (isVar ? !one.parent : isScope(one)));
  const name = node.fields('name');
  switch (node.type) {
    case 'variable_declarator':
      return [around(node.parent?.type === 'variable_declaration'), boundBy(name[0])];
    case 'for_in_statement':
      return [
        hasToken(node, 'var') ? around(true) : node,
        node.field('kind') ? boundBy(node.field('left')) : [],
      ];
    case 'formal_parameters':
      return [node.parent ?? undefined, boundBy(node)];
    case 'catch_clause':
      return [node, boundBy(node.field('parameter'))];
    case 'function_expression':
    case 'generator_function':
      return [node, name];
    default:
      return /_declaration$|^internal_module$/.test(node.type) ? [around(false), name] : undefined;
  }
}

function scopesOf(nodes: SyntaxNode[]): Scopes {
  const scopes: Scopes = new Map();
  const bind = (scope: SyntaxNode, name: string, origin: string | null): void =>
    void scopes.set(scope, (scopes.get(scope) ?? new Map()).set(name, origin));
  for (const node of nodes) {
    if (node.type === 'import_statement')
      for (const { name, origin } of importedBy(node)) bind(node.root, name, origin);
    const [scope, names = []] = declaredBy(node) ?? [];
    const imports = node.type === 'variable_declarator' ? bindingsOf(node) : [];
    for (const { text } of names)
      if (scope) bind(scope, text, imports.find(({ name }) => name === text)?.origin ?? null);
  }
  return scopes;
}

function isVariable({ type, role, parent, text }: SyntaxNode): boolean {
  if (type === 'identifier')
    return (
      role !== 'alias' &&
      !(parent?.type.startsWith('jsx_') && role === 'name' && /^[a-z]/.test(text))
    );
  return /^(type_identifier|shorthand_property_identifier(_pattern)?|meta_property)$/.test(type);
}

export function namesIn(root: SyntaxNode, path: string, resolve: ResolveImport): Names {
  const module = moduleOf(path);
  const absolute = (origin: string): string => resolve(origin, path) ?? origin;
  const global = (target: string, isBound = true): Use => ({
    kind: 'global',
    targets: [target],
    isBound,
  });
  const nodes = root.walk((node) => !isInert(node));
  const scopes = scopesOf(nodes);
  // Each test is compared alone, so a variable that several share must keep its name.
  const aroundTests = new Set(nodes.filter(testIn).flatMap((test) => test.ancestors()));
  const seesNames = /\beval\(/.test(root.text);
  const BUILT_IN = new Map([
    ...['__filename', 'import.meta'].map((name) => [name, `/${path}`] as const),
    ['__dirname', `/${posix.dirname(path)}`],
    ['exports', module],
  ]);

  function variable(node: SyntaxNode): Use | undefined {
    const name = node.text;
    const scope = node.ancestors().find((around) => scopes.get(around)?.has(name));
    if (!scope) return global(BUILT_IN.get(name) ?? `?${name}`, false);
    const origin = scopes.get(scope)?.get(name);
    if (origin) return global(absolute(origin));
    if (scope === root) return global(`${module}.${name}`);
    if (aroundTests.has(scope) || seesNames) return undefined;
    if (holdsDefinitions(scope.field('body') ?? scope)) return global(`${module}.${name}`);
    const isField =
      /^(public|private|protected|readonly)\s/.test(node.parent?.text ?? '') &&
      node.role === 'pattern';
    return isField ? undefined : { kind: 'local', variable: `${scope.start}:${name}` };
  }

  const member = (of: Use | undefined, name: string): Use =>
    of?.kind === 'global'
      ? { ...of, targets: of.targets.map((target) => `${target}.${name}`) }
      : { kind: 'member', name };

  /** A string that names something, as in `import('./a')` and `spyOn(a, 'b')`. */
  function ofText(node: SyntaxNode, text: string): Use | undefined {
    if (isTitleOfTest(node)) return global('title');
    const { callee, args = [] } = call(node.parent?.parent ?? node) ?? {};
    const names = callee ? chain(callee) : [];
    if (node.role === 'source' || (node === args[0] && TAKES_A_MODULE.test(names.join('.'))))
      return global(absolute(originOf(text)));
    const isName = node === args[1] && TAKES_A_NAME.test(names.at(-1) ?? '');
    return isName && args[0] ? member(uses.get(args[0]), text) : undefined;
  }

  function useOf(node: SyntaxNode): Use | undefined {
    const [text, required] = [textOf(node), requiredBy(node)];
    if (text !== undefined) return ofText(node, text);
    if (required !== undefined) return global(absolute(originOf(required)));
    if (node.type === 'member_expression')
      return node.text === 'module.exports' ? global(module, false) : undefined;
    if (isVariable(node)) return variable(node);
    const isMember =
      node.role === 'property' || (node.role === 'name' && node.parent?.parent?.type !== 'object');
    return isMember && /property_identifier$/.test(node.type)
      ? { kind: 'member', name: node.text }
      : undefined;
  }

  const uses = new Map<SyntaxNode, Use>();
  for (const node of root.walk((one) => !isInert(one) && importedBy(one).length === 0)) {
    let [use, whole] = [useOf(node), node];
    // The whole of `money.parse` stands for one thing.
    for (let access = outer(whole).parent; use?.kind === 'global'; access = outer(whole).parent) {
      if (
        access?.type !== 'member_expression' ||
        access.field('optional_chain') ||
        uses.has(access)
      )
        break;
      [use, whole] = [member(use, keyOf(access)), access];
    }
    if (use) uses.set(whole, node.type.startsWith('shorthand_') ? { ...use, key: node.text } : use);
  }

  // Only what a file exports can be reached from another.
  const bindings = new Map<string, string[]>();
  for (const { name, origin } of root.children.flatMap(importedBy))
    bindings.set(name, [...(bindings.get(name) ?? []), absolute(origin)]);
  const offered = exportsOf(root);
  for (const [name, own] of offered)
    if (name !== 'default' && name !== '*')
      bindings.set(name, bindings.get(own) ?? [`${module}.${own}`]);
  return { bindings, isOpen: offered.has('*') && !bindings.has('*'), uses };
}
