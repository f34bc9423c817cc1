import { posix } from 'node:path';
import { foldersAbove } from '../../../../rules/gate/paths.js';
import type { Import } from '../constructs.js';
import type { ResolveImport } from '../structure.js';
import type { SyntaxNode } from '../tree.js';

export function importedBy(statement: SyntaxNode): Import[] {
  if (!/^import(_from)?_statement$/.test(statement.type)) return [];
  const from = statement.field('module_name')?.text.replace(/\s/g, '');
  const prefix = from?.replace(/[^.]$/, '$&.') ?? '';
  if (statement.all('wildcard_import').length > 0)
    return [{ name: '*', origin: `${prefix}*`, loaded: `${prefix}*` }];

  return statement.fields('name').map((item) => {
    const [alias, full] = [item.field('alias')?.text, (item.field('name') ?? item).text];
    const name = alias ?? full.split('.')[0] ?? '';
    return { name, origin: prefix + (alias ? full : name), loaded: prefix + full };
  });
}

/** For each name that is imported at or under a node, the top-level package that it comes from. */
export function packagesOf(node: SyntaxNode | null): Map<string, string> {
  const all = node?.walk().flatMap(importedBy) ?? [];
  return new Map(all.map(({ name, origin }) => [name, origin.split('.')[0] ?? '']));
}

export function moduleOf(path: string): string {
  return path.replace(/(\/__init__)?\.py$/, '').replaceAll('/', '.');
}

/** Any folder that is not itself a package may be on the import path. The nearest one wins. */
export function importResolver(files: string[]): ResolveImport {
  const modules = files.filter((path) => path.endsWith('.py'));
  const packages = new Set(
    modules.filter((path) => path.endsWith('/__init__.py')).map(posix.dirname),
  );
  const roots = new Map<string, string[]>();
  for (const path of new Set([...modules, ...modules.flatMap(foldersAbove)])) {
    const [folder, name] = [posix.dirname(path), posix.basename(path, '.py')];
    if (!packages.has(folder)) roots.set(name, [...(roots.get(name) ?? []), folder]);
  }

  return (name, from) => {
    const [, dots = '', rest = ''] = /^(\.*)(.*)/.exec(name) ?? [];
    if (dots) return [...from.split('/').slice(0, -dots.length), rest].join('.');
    const folders = (roots.get(name.split('.')[0] ?? '') ?? []).toSorted(
      (a, b) => a.length - b.length,
    );
    const root = folders.findLast((folder) => from.startsWith(`${folder}/`)) ?? folders[0];
    return root === undefined ? null : moduleOf(posix.join(root, `${name}.py`));
  };
}
