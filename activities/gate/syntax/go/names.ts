// What each name in a Go file stands for.
import type { Names, ResolveImport, Use } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { importedBy, packageOf } from './imports.js';
import { CASE, FUNCTIONS } from './nodes.js';

export const PREDECLARED =
  /^(any|bool|byte|comparable|complex\d*|error|float(32|64)|u?int\d*|rune|string|uintptr|append|cap|clear|close|copy|delete|imag|len|make|max|min|new|panic|print|println|real|recover|_)$/;
const SCOPE = /^(block|(if|for|\w+_switch)_statement|function_type|method_elem)$/;

function isScope({ type, parent }: SyntaxNode): boolean {
  // A function's parameters and the top of its body are one scope.
  if (type === 'block' && FUNCTIONS.includes(parent?.type ?? '')) return false;
  return SCOPE.test(type) || CASE.test(type) || FUNCTIONS.includes(type);
}

/** From where on a name is visible, if this is where it is declared. */
function visibleFrom({ role, parent, start }: SyntaxNode): number | undefined {
  if (!parent) return undefined;
  if (role === 'alias') return parent.field('value')?.end;
  if (role === 'left')
    return parent.tokens.some(({ type }) => type === ':=') ? parent.end : undefined;
  if (role !== 'name') return undefined;
  if (/^(var|const)_spec$/.test(parent.type)) return parent.end;
  return /parameter_declaration$|^type_(spec|alias)$/.test(parent.type) ? start : undefined;
}

/** In `T{Name: 1}`. Only a map or an array has keys that are values. */
function isFieldKey({ role, parent }: SyntaxNode): boolean {
  const type = parent?.parent?.parent?.field('type')?.type ?? '';
  return role === 'key' && parent?.type === 'keyed_element' && !/map|array|slice/.test(type);
}

const resolved = new WeakMap<SyntaxNode, Map<SyntaxNode, SyntaxNode>>();

/** For each name of something local, the name in its declaration. */
export function localsIn(root: SyntaxNode): Map<SyntaxNode, SyntaxNode> {
  const known = resolved.get(root);
  if (known) return known;
  const names = root.all('identifier', 'type_identifier').filter((one) => !isFieldKey(one));
  const scopes = new Map<SyntaxNode, Map<string, { name: SyntaxNode; from: number }>>();
  const locals = new Map<SyntaxNode, SyntaxNode>();

  for (const name of names.filter(({ text }) => text !== '_')) {
    const [from, around] = [visibleFrom(name), name.ancestors()];
    const scope = from === undefined ? undefined : around.find(isScope);
    if (scope && from !== undefined) {
      const own = scopes.get(scope) ?? new Map();
      if (!own.has(name.text)) scopes.set(scope, own.set(name.text, { name, from }));
    }
    const declared = around
      .map((one) => scopes.get(one)?.get(name.text))
      .find((one) => one && (scope || one.from <= name.start));
    // A parameter does not hide the type or the package in its own function's header.
    const isInHeader =
      name.type === 'type_identifier' && declared?.name.parent?.type === 'parameter_declaration';
    if (declared && !isInHeader) locals.set(name, declared.name);
  }
  resolved.set(root, locals);
  return locals;
}

/** The names before the dot in `strings.Cut` and `io.Reader`, or in the use of a package's variable. */
export function qualifiersIn(root: SyntaxNode): SyntaxNode[] {
  return root
    .all('selector_expression', 'qualified_type')
    .flatMap(({ children: [first] }) =>
      first?.type.endsWith('identifier') && !localsIn(root).has(first) ? first : [],
    );
}

export function namesIn(root: SyntaxNode, path: string, resolve: ResolveImport): Names {
  const imported = new Map(
    root
      .all('import_spec')
      .flatMap(importedBy)
      .map(({ name, origin }) => [name, resolve(origin, path) ?? origin]),
  );
  const global = (target: string): Use => ({ kind: 'global', targets: [target], isBound: true });
  const uses = new Map<SyntaxNode, Use>();
  for (const { text, parent } of qualifiersIn(root))
    if (parent && imported.has(text))
      uses.set(parent, global(`${imported.get(text)}.${parent.children[1]?.text}`));

  for (const node of root.all('identifier', 'type_identifier', 'field_identifier')) {
    const { text, type, parent } = node;
    if (parent && uses.has(parent)) continue;
    const declared = localsIn(root).get(node);
    // The key may as well be a constant, in a map whose type has a name.
    if (type === 'field_identifier' || isFieldKey(node))
      uses.set(node, { kind: 'member', name: text });
    else if (declared) uses.set(node, { kind: 'local', variable: `${path}:${declared.start}` });
    else if (!PREDECLARED.test(text) || node.role === 'name')
      uses.set(node, global(`${packageOf(path)}.${text}`));
  }
  return { bindings: new Map(), isOpen: false, uses };
}
