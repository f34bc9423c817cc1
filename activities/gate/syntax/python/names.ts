// What each name in a Python file stands for.
import type { Names, ResolveImport, Use } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { importedBy, moduleOf } from './imports.js';
import { isInert } from './inert.js';
import { isTarget, lastOf } from './nodes.js';
import { contentOf } from './spelling.js';

/** A name is bound as a parameter or a function, which others can see; as a variable; or by imports. */
type Binding = 'named' | 'variable' | string[];
type Scopes = Map<SyntaxNode, Map<string, Binding>>;

const SCOPE = /^(module|lambda|generator_expression|\w+_comprehension|\w+_definition)$/;
const TAKES_A_NAME = /^([sg]etattr|hasattr|delattr|patch|object|import_module)$/;
const SEES_LOCALS = /\b(locals|vars|eval|exec)\(/;

function isParameter({ parent, role }: SyntaxNode): boolean {
  if (!parent) return false;
  if (/parameters$/.test(parent.type)) return true;
  const isPart = /_splat_pattern$|^typed_parameter$/.test(parent.type) || role === 'name';
  return isPart && isParameter(parent);
}

/** The scopes in which a name is looked up, the nearest first. */
function scopesAround(node: SyntaxNode): SyntaxNode[] {
  const found: SyntaxNode[] = [];
  for (let child = node; child.parent; child = child.parent) {
    const { type } = child.parent;
    if (!SCOPE.test(type) || type === 'decorated_definition') continue;
    // Default values and bases are evaluated outside, and methods do not see their class's names.
    const isOutside =
      /^lambda$|_definition$/.test(type) && child.role !== 'body' && !isParameter(node);
    if (!isOutside && (type !== 'class_definition' || found.length === 0)) found.push(child.parent);
  }
  return found;
}

function isVariable({ type, role, parent }: SyntaxNode): boolean {
  const isLabel = role === 'attribute' || (role === 'name' && parent?.type === 'keyword_argument');
  return type === 'identifier' && !isLabel;
}

function scopesOf(nodes: SyntaxNode[], absolute: (name: string) => string): Scopes {
  const scopes: Scopes = new Map();
  const bind = (scope: SyntaxNode | undefined, name: string, binding: Binding): void => {
    if (!scope) return;
    const names = scopes.get(scope) ?? new Map<string, Binding>();
    const known = names.get(name) ?? binding;
    const both = Array.isArray(known) &&
      Array.isArray(binding) && [...new Set([...known, ...binding])];
    scopes.set(scope, names.set(name, both || (known === binding ? binding : 'named')));
  };

  for (const node of nodes) {
    for (const { name, origin } of importedBy(node))
      bind(scopesAround(node)[0], name, [absolute(origin)]);
    if (node.type !== 'identifier' || !(isParameter(node) || isTarget(node))) continue;
    const isNamed = isParameter(node) || node.role === 'name';
    bind(scopesAround(node)[0], node.text, isNamed ? 'named' : 'variable');
  }
  for (const node of nodes.filter(({ type }) => /^(global|nonlocal)_statement$/.test(type))) {
    const around = scopesAround(node);
    for (const { text } of node.children) {
      if (around[0]) scopes.get(around[0])?.delete(text);
      if (node.type === 'global_statement') bind(around.at(-1), text, 'named');
    }
  }
  return scopes;
}

export function namesIn(root: SyntaxNode, path: string, resolve: ResolveImport): Names {
  const module = moduleOf(path);
  const absolute = (name: string): string => resolve(name, path) ?? name;
  const nodes = root.walk((node) => !isInert(node));
  const scopes = scopesOf(nodes, absolute);
  const top = [...(scopes.get(root) ?? [])];
  const bindings = new Map(
    top.map(([name, to]) => [name, Array.isArray(to) ? to : [`${module}.${name}`]]),
  );
  const stars = bindings.get('*') ?? [];

  function useOf(node: SyntaxNode): Use | undefined {
    const name = node.text;
    const scope = scopesAround(node).find((around) => scopes.get(around)?.has(name));
    if (!scope) {
      const own = name === '__file__' ? `/${path}` : name === '__name__' && `${module}.${name}`;
      const targets = own ? [own] : stars.map((star) => star.replace('*', name));
      return {
        kind: 'global',
        targets: targets.length > 0 ? targets : [`?${name}`],
        isBound: false,
      };
    }
    const binding = scope === root ? bindings.get(name) : scopes.get(scope)?.get(name);
    if (Array.isArray(binding)) return { kind: 'global', targets: binding, isBound: true };
    if (scope.type === 'class_definition') return { kind: 'member', name };
    const isFree = binding === 'variable' && !bindings.has(name) && !SEES_LOCALS.test(scope.text);
    return isFree ? { kind: 'local', variable: `${scope.start}:${name}` } : undefined;
  }

  /** A string that names something, as in `patch("a.b")` and `getattr(a, "b")`. */
  function useOfText(node: SyntaxNode): Use | undefined {
    const call = node.parent?.type === 'argument_list' ? node.parent.parent : null;
    const name = call && TAKES_A_NAME.test(lastOf(call)) ? contentOf(node) : '';
    const position = node.parent?.children.indexOf(node);
    if (position === 0 && /^\w+(\.\w+)*$/.test(name))
      return { kind: 'global', targets: [absolute(name)], isBound: true };
    const [object] = node.parent?.children ?? [];
    if (position !== 1 || !/^\w+$/.test(name) || !object || object.type === 'string')
      return undefined;
    return member(uses.get(object), name);
  }

  const member = (of: Use | undefined, name: string): Use =>
    of?.kind === 'global'
      ? { ...of, targets: of.targets.map((target) => `${target}.${name}`) }
      : { kind: 'member', name };

  const uses = new Map<SyntaxNode, Use>();
  const inCode = root.walk((node) => !isInert(node) && importedBy(node).length === 0);
  for (const node of inCode) {
    let use = isVariable(node) ? useOf(node) : node.type === 'string' ? useOfText(node) : undefined;
    if (node.role === 'attribute') use = { kind: 'member', name: node.text };
    // The whole of `money.parse` stands for one thing.
    let whole = node;
    for (; use?.kind === 'global' && whole.role === 'object' && whole.parent; whole = whole.parent)
      use = member(use, whole.parent.field('attribute')?.text ?? '');
    if (use) uses.set(whole, use);
  }

  return { bindings, isOpen: bindings.has('__getattr__'), uses };
}
