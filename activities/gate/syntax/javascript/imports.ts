// ES modules and CommonJS. An origin is a specifier with no dots in its names, then `.name`.
import { posix } from 'node:path';
import type { Import } from '../constructs.js';
import type { ResolveImport } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { exportedAs } from './definitions.js';
import {
  assigned,
  boundBy,
  expressionOf,
  hasToken,
  inner,
  keyOf,
  requiredBy,
  textOf,
} from './nodes.js';
import { isInert } from './spelling.js';

export const EXTENSION = /\.[cm]?[jt]sx?$/;

/** A folder's index is named as the folder. The first part keeps all apart from installed packages. */
export function moduleOf(path: string): string {
  const parts = posix.normalize(path).replace(EXTENSION, '').replaceAll('.', '_').split('/');
  return ['repo', ...parts].join('.').replace(/\.index$/, '');
}

export function originOf(specifier: string): string {
  const parts = specifier
    .replace(/^node:|\/$/g, '')
    .replace(EXTENSION, '')
    .split('/');
  const path = parts.map((part) => (/^\.\.?$/.test(part) ? part : part.replaceAll('.', '_')));
  return path.join('/').replace(/\.$/, './index');
}

/** The specifier in an origin, and the rest with its dot. */
export function partsOfOrigin(origin: string): [specifier: string, member: string] {
  const [, specifier = '', member = ''] = /^((?:\.\.?\/|[^.])*)(.*)/s.exec(origin) ?? [];
  return [specifier, member];
}

/** Follows relative paths, and the usual aliases for the nearest `src`. */
export function importResolver(files: string[]): ResolveImport {
  const sources = new Set(files.flatMap((path) => /^(.*\/)?src\//.exec(path)?.[0] ?? []));
  return (name, from) => {
    const [specifier, member] = partsOfOrigin(name);
    const source =
      /^[@~]\//.test(specifier) &&
      [...sources].sort().findLast((folder) => from.startsWith(folder.slice(0, -'src/'.length)));
    if (source) return moduleOf(source + specifier.slice(2)) + member;
    return specifier.startsWith('.')
      ? moduleOf(posix.join(posix.dirname(from), specifier)) + member
      : null;
  };
}

/** A default import is taken for the whole module, which it is in CommonJS. */
function binding(name: string, specifier: string, member = 'default'): Import {
  const origin = originOf(specifier) + (member === 'default' ? '' : `.${member}`);
  return { name, origin, loaded: origin };
}

/** What a `require` or an awaited `import` binds, whole, by a member or by a pattern. */
export function bindingsOf(node: SyntaxNode): Import[] {
  const {
    targets: [target, other],
    value,
  } = assigned(node);
  const specifier = requiredBy(inner(value.field('object') ?? value));
  if (!target || other || specifier === undefined || value.type === 'subscript_expression')
    return [];

  const member = value.type === 'member_expression' ? keyOf(value) : undefined;
  if (node.type === 'assignment_expression') {
    const [name = '*', more] = exportedAs(target) ?? ['', ''];
    return more === undefined ? [binding(name, specifier, name === '*' ? name : member)] : [];
  }
  if (target.type === 'identifier') return [binding(target.text, specifier, member)];
  const names = target.children.map((one) => (one.type === 'pair_pattern' ? one.children[1] : one));
  if (target.type !== 'object_pattern' || !names.every((name) => name && boundBy(name)[0] === name))
    return [];
  return target.children.map((one, at) =>
    binding(names[at]?.text ?? '', specifier, member ? `${member}.${keyOf(one)}` : keyOf(one)),
  );
}

/** An import that binds nothing is there for its effect, and is compared as any statement is. */
export function importedBy(statement: SyntaxNode): Import[] {
  if (/^(lexical|variable)_declaration$/.test(statement.type)) {
    const each = statement.children.map(bindingsOf);
    return each.every((names) => names.length > 0) ? each.flat() : [];
  }
  const expression = expressionOf(statement);
  if (expression) return expression.type === 'assignment_expression' ? bindingsOf(expression) : [];
  if (!/^(im|ex)port_statement$/.test(statement.type)) return [];
  const specifier = textOf(statement.field('source') ?? statement.children[0]?.field('source'));
  if (specifier === undefined || isInert(statement)) return [];
  if (hasToken(statement, '*')) return [binding('*', specifier, '*')];

  return statement
    .walk((node) => !isInert(node))
    .flatMap((node) => {
      if (node.type.endsWith('_specifier'))
        return binding(node.field('alias')?.text ?? keyOf(node), specifier, keyOf(node));
      return node.type === 'identifier' && !node.role ? binding(node.text, specifier) : [];
    });
}

export function importOf(statement: SyntaxNode, names: string[]): string {
  const [list] = statement.all('named_imports', 'object_pattern');
  if (!list || statement.type === 'export_statement') return statement.text;
  const kept = list.children.filter((one) => names.includes((one.children.at(-1) ?? one).text));
  const rest = statement.text.slice(list.end - statement.start);
  const first = statement.text.slice(0, list.start - statement.start);
  const start = first.replace(/([\w$]+)\s*,\s*$/, (all, name: string) =>
    names.includes(name) ? all : '',
  );
  return `${start}{ ${kept.map(({ text }) => text).join(', ')} }${rest}`;
}
