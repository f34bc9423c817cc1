// What each name in a Rust file stands for.
import type { Names, ResolveImport, Use } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { boundBy, fromTopOfFile, moduleOf } from './imports.js';
import { chain, defines, modulesAround } from './nodes.js';
import { isInert } from './spelling.js';

const PRELUDE =
  /^(Some|Ok|Err|Option|Result|Vec|String|Box|Self|Default|Clone|Copy|Iterator|From|Into|drop|std|core|alloc|[uif](\d+|size)|str|char|(debug_)?assert(_eq|_ne)?|matches|format|e?print(ln)?|write(ln)?|panic|unreachable|todo)$/;
const PATH = /^(scoped_)?(type_)?identifier$/;

type Scope = Map<string, string[]>;

/** Whether a name is given to a variable here. Constants and variants start with a capital. */
function bindsVariable(node: SyntaxNode): boolean {
  if (!/^[a-z_]/.test(node.text) || /^(type|condition|path|name)$/.test(node.role ?? ''))
    return false;
  return node.role === 'pattern' || /_pattern$|^closure_parameters$/.test(node.parent?.type ?? '');
}

/**
 * All the variables of one name in a function count as one. Those that a format string or a
 * struct's shorthand spells out cannot be renamed alone.
 */
function variablesOf(definition: SyntaxNode): Map<string, Use | undefined> {
  const spelled = [
    ...definition.all('shorthand_field_identifier', 'shorthand_field_initializer'),
    ...definition.all('string_content').filter(({ text }) => text.includes('{')),
  ].flatMap(({ text }) => text.split(/\W+/));
  const bound = definition
    .all('identifier', 'shorthand_field_identifier')
    .filter((node) => node.type !== 'identifier' || bindsVariable(node));
  return new Map(
    bound.map(({ text }) => [
      text,
      spelled.includes(text)
        ? undefined
        : { kind: 'local', variable: `${definition.start}:${text}` },
    ]),
  );
}

export function namesIn(
  root: SyntaxNode,
  path: string,
  resolve: ResolveImport,
  id = moduleOf(path),
): Names {
  const all = root.walk((node) => !isInert(node));
  const moduleAround = (node: SyntaxNode): SyntaxNode => modulesAround(node).at(-1) ?? root;
  const scopes = new Map<SyntaxNode, Scope>();
  const bind = (node: SyntaxNode, name: string, target: string): void => {
    const scope: Scope = scopes.get(moduleAround(node)) ?? new Map();
    scopes.set(moduleAround(node), scope.set(name, [...new Set(scope.get(name)).add(target)]));
  };
  const idOf = (node: SyntaxNode, name: string): string =>
    [id, ...modulesAround(node).map((module) => defines(module)?.name), name].join('.');

  const isItem = ({ type, parent }: SyntaxNode): boolean =>
    type !== 'impl_item' && (parent === root || parent?.parent?.type === 'mod_item');
  for (const node of all.filter(isItem)) {
    const name = defines(node)?.name;
    if (name) bind(node, name, idOf(node, name));
  }
  for (const node of all) {
    for (const { name, origin } of boundBy(node)) {
      const [first = '', ...rest] = origin.split('.');
      const [local] = scopes.get(moduleAround(node))?.get(first) ?? [];
      const isLocal = local && rest.length > 0;
      bind(node, name, isLocal ? [local, ...rest].join('.') : (resolve(origin, path) ?? origin));
    }
  }

  function globalAt(node: SyntaxNode): Use {
    const parts = chain(node);
    const [first = '', ...rest] = parts;
    const global = (targets: string[], isBound = true): Use => ({
      kind: 'global',
      targets: targets.map((target) => [target, ...rest].join('.')),
      isBound,
    });
    const owner = first === 'Self' && node.ancestors().find(({ type }) => type === 'impl_item');
    const name = owner ? (chain(owner.field('type'))[0] ?? '') : first;
    const scope = scopes.get(moduleAround(node));
    const bound = scope?.get(name);
    if (bound) return global(bound);
    if (PRELUDE.test(name)) return global([`?${name}`], false);

    const whole = fromTopOfFile(parts, node).join('.');
    const isCrate = rest.length > 0 && /^[a-z]/.test(first) && !scope?.has('*');
    const absolute = (isCrate || /^(self|super|crate)$/.test(first)) && resolve(whole, path);
    if (absolute) return { kind: 'global', targets: [absolute], isBound: true };
    // Tests that are analysed apart from their file still see its names.
    const beside = id !== moduleOf(path) && moduleAround(node) === root;
    const globs = scope?.get('*') ?? (beside ? [`${moduleOf(path)}.*`] : [`?*`]);
    return global(
      globs.map((glob) => glob.replace('*', name)),
      false,
    );
  }

  const variables = new Map<SyntaxNode, Map<string, Use | undefined>>();
  function useOf(node: SyntaxNode): Use | undefined {
    const { type, text, role, parent } = node;
    const isMember =
      type === 'field_identifier' ||
      (role === 'name' && parent && defines(parent) && !isItem(parent) && parent.parent?.role) ||
      (type === 'identifier' && parent?.tokens[parent.tokens.indexOf(node) - 1]?.type === '.');
    if (isMember) return { kind: 'member', name: text };
    if (!PATH.test(type) || chain(node)[0] === '') return undefined;
    if (/^scoped_/.test(parent?.type ?? '') && parent && chain(parent)[0] !== '') return undefined;

    const definition = node.ancestors().findLast((around) => around.type === 'function_item');
    if (!definition || type !== 'identifier' || parent === definition) return globalAt(node);
    const own = variables.get(definition) ?? variablesOf(definition);
    variables.set(definition, own);
    // `let total = total(lines)` names a function and a variable.
    const isCalled = role === 'function' && parent?.parent?.field('pattern')?.text === text;
    return own.has(text) && !isCalled ? own.get(text) : globalAt(node);
  }

  const uses = new Map<SyntaxNode, Use>();
  const isCode = (node: SyntaxNode): boolean =>
    !node.type.endsWith('attribute_item') && boundBy(node).length === 0;
  for (const node of root.walk(isCode)) {
    const use = node.type.endsWith('identifier') && useOf(node);
    if (use) uses.set(node, use);
  }
  // A macro at the top of a file may define anything.
  const isOpen = root.children.some(({ type }) => /^(macro_invocation|expression_)/.test(type));
  return { bindings: scopes.get(root) ?? new Map(), isOpen, uses };
}
