// Which names a file offers, and which of those a package's users can reach.
import { foldersAbove } from '../../../../rules/gate/paths.js';
import { jsonOrNull } from '../../../../rules/or-else.js';
import type { Constructs, SourceTree } from '../constructs.js';
import type { SyntaxNode } from '../tree.js';
import { defines, exportedAs } from './definitions.js';
import { EXTENSION, importedBy, importResolver, moduleOf, partsOfOrigin } from './imports.js';
import {
  assigned,
  boundBy,
  cached,
  call,
  declared,
  expressionOf,
  hasToken,
  inner,
  keyOf,
} from './nodes.js';
import { isInert } from './spelling.js';

type Entry = [offered: string, own: string];

const NOT_A_LIBRARY =
  /(^|\/)(_|(examples?|scripts?|tools|bin|bench\w*|migrations|internal)\/|bench)|\.config\./;
const OUTPUT = /^(\.\/)?((dist|build|out|lib|src|esm|cjs|types)\/)*/;

const ownName = (value: SyntaxNode, otherwise: string): string =>
  value.type === 'identifier' ? value.text : otherwise;

function ofWholeModule(value: SyntaxNode, variable?: SyntaxNode): Entry[] {
  if (value.type !== 'object' || variable)
    return [['default', ownName(variable ?? value.field('name') ?? value, 'default')]];
  return value.children.map((member): Entry => {
    if (member.type === 'spread_element') return ['*', '*'];
    return [keyOf(member), ownName(member.field('value') ?? member, keyOf(member))];
  });
}

function ofStatement(statement: SyntaxNode): Entry[] {
  const passedOn = importedBy(statement);
  if (passedOn.length > 0) return passedOn.map(({ name }) => [name, name]);
  const node = inner(declared(statement));
  if (hasToken(statement, 'default')) return [['default', defines(statement)?.name ?? node.text]];
  if (hasToken(statement, '=')) return ofWholeModule(node);
  if (node.type === 'export_clause')
    return node.children
      .filter((one) => !isInert(one))
      .map((one) => [one.field('alias')?.text ?? keyOf(one), keyOf(one)]);
  const variables = node.children.filter(({ type }) => type === 'variable_declarator');
  const names =
    variables.length > 0
      ? variables.flatMap((one) => boundBy(one.children[0]))
      : node.fields('name');
  return names.map(({ text }) => [text, text]);
}

function offeredBy(node: SyntaxNode): Entry[] {
  if (node.type === 'export_statement') return node.parent?.parent ? [] : ofStatement(node);
  // Such as `Object.assign(exports, more)` and `exports[name] = value`.
  const [handed] = node.type === 'subscript_expression' ? node.children : (call(node)?.args ?? []);
  if (handed && exportedAs(handed)?.length === 0) return [['*', '*']];

  const { targets, value } = assigned(node);
  const variable = targets.find((target) => target.type === 'identifier' && !exportedAs(target));
  if (node.parent && assigned(node.parent).targets.length > 0) return [];
  return targets.flatMap((target): Entry[] => {
    const [name, member] = exportedAs(target) ?? ['', ''];
    if (member !== undefined) return [];
    if (name) return [[name, ownName(variable ?? value, name)]];
    return importedBy(node.parent ?? node)[0] ? [['*', '*']] : ofWholeModule(value, variable);
  });
}

export const exportsOf = cached(
  (root) => new Map(root.walk((node) => !isInert(node)).flatMap(offeredBy)),
);

export function exportedTypes(root: SyntaxNode): string[] {
  return root.children
    .filter((node) => node.type === 'export_statement' && !hasToken(node, 'default'))
    .flatMap((node) => [declared(node), ...node.all('export_specifier')])
    .flatMap((one) => (one.field('alias') ?? one.field('name'))?.text ?? []);
}

export function listsExports(statement: SyntaxNode): boolean {
  if (defines(statement)) return false;
  if (statement.parent?.type === 'object') return exportsOf(statement.root).has(keyOf(statement));
  const [target] = assigned(expressionOf(statement) ?? statement).targets;
  return statement.type === 'export_statement' || Boolean(target && exportedAs(target));
}

export const isPublic: Constructs['isPublic'] = (root, path, name) => {
  if (name === undefined) return !NOT_A_LIBRARY.test(path);
  const [outer = '', ...members] = name.split('.');
  const isHidden = (member: string): boolean =>
    new RegExp(`\\bprivate\\s+(\\w+\\s+)*${member.replace(/\W/g, '.')}\\b`).test(root.text);
  const isExported = [...exportsOf(root).values()].includes(outer);
  return isExported && !/(^|\.)[_#]/.test(name) && !members.some(isHidden);
};

/** Each name, or `*` for all, that these files pass on from this one, however indirectly. */
async function passedOn(path: string, entries: string[], tree: SourceTree): Promise<Set<string>> {
  const files = new Map(
    tree.paths.filter((one) => EXTENSION.test(one)).map((one) => [moduleOf(one), one]),
  );
  const resolve = importResolver(tree.paths);
  const pending = new Set(entries.map((entry) => `* ${entry}`));
  const found = new Set<string>();
  for (const item of pending) {
    const [wanted = '', from = ''] = item.split(/ (.*)/s);
    if (from === path) found.add(wanted);
    const root = (await tree.read(from))?.root;
    const offered = [...(root ? exportsOf(root) : [])].filter(
      ([name]) => wanted === '*' || name === wanted,
    );
    for (const { name, origin } of root?.children.flatMap(importedBy) ?? []) {
      const [specifier, member] = partsOfOrigin(origin);
      const file = files.get(resolve(specifier, from) ?? '');
      if (file && name === '*') pending.add(`${wanted} ${file}`);
      else if (file && offered.some(([, own]) => own === name))
        pending.add(`${member.split('.')[1] ?? '*'} ${file}`);
    }
  }
  return found;
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : [];
}

/** For the index, and for the sources of the files that a manifest names, which may be built from them. */
function entryPatterns(manifest: string | null): RegExp[] {
  const fields = Object.entries(jsonOrNull(manifest?.replace(/^\ufeff/, '') ?? '') ?? {});
  const named = fields.flatMap(([key, value]) =>
    /^(exports|main|module)$/.test(key) ? stringsIn(value) : [],
  );
  const names = named
    .filter((path) => !path.endsWith('.json'))
    .map((path) => path.replace(OUTPUT, '').replace(/(\.d)?\.[cm]?[jt]sx?$/, ''))
    .map((name) => name.replace(/[^\w/*]/g, '.').replaceAll('*', '.*'));
  return [...new Set(['index', ...names])].map(
    (name) => new RegExp(`^((src|lib|source)/)?${name}(/index)?${EXTENSION.source}`),
  );
}

/** A package offers what its entry files do. Without any, every file may be imported. */
export async function publicExports(
  path: string,
  tree: SourceTree,
): Promise<(name: string) => boolean> {
  const folder = foldersAbove(path).findLast((one) => tree.paths.includes(`${one}/package.json`));
  const top = folder ? `${folder}/` : '';
  const manifest = `${top}package.json`;
  const patterns = entryPatterns(tree.paths.includes(manifest) ? await tree.text(manifest) : null);
  const entries = tree.paths.filter(
    (one) => one.startsWith(top) && patterns.some((pattern) => pattern.test(one.slice(top.length))),
  );
  const isLibrary = !NOT_A_LIBRARY.test(path.slice(top.length));
  const names =
    entries.length > 0 ? await passedOn(path, entries, tree) : new Set(isLibrary ? ['*'] : []);
  return (name) => !name.startsWith('_') && (names.has('*') || names.has(name));
}
