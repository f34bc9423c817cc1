import { posix } from 'node:path';
import type { Import } from '../constructs.js';
import type { Structure } from '../structure.js';
import type { SyntaxNode } from '../tree.js';

/** Only the package itself knows its name, which is seldom another than this. */
function usualName(path: string): string {
  const last = posix.basename(path.replace(/[/.]v\d+$/, ''));
  return last.replace(/^go-|[-.]go$/g, '').replace(/\W/g, '');
}

/** An import for its effect alone binds nothing, and counts as any other statement. */
export function importedBy(node: SyntaxNode): Import[] {
  if (node.type !== 'import_spec') return [];
  const [path = '', alias] = [node.field('path')?.text.slice(1, -1), node.field('name')?.text];
  const name = alias === '.' ? '*' : (alias ?? usualName(path));
  return alias === '_' ? [] : [{ name, origin: path, loaded: path }];
}

/** It has no dot, since a package does not offer the names of those below it. */
function packageIn(folder: string): string {
  return folder === '.' ? 'root' : folder.replaceAll('.', '_');
}

export const packageOf = (path: string): string => packageIn(posix.dirname(path));

export const moduleOf = (path: string): string =>
  `${packageOf(path)}.${posix.basename(path, '.go').replaceAll('.', '_')}`;

export const importResolver: Structure['importResolver'] = (_, manifests = new Map()) => {
  const modules = [...manifests]
    .flatMap(([path, text]) => {
      const name = /^\s*module\s+"?([^\s"]+)/m.exec(text)?.[1];
      return name && path.endsWith('go.mod') ? [{ name, folder: posix.dirname(path) }] : [];
    })
    .sort((a, b) => b.name.length - a.name.length);

  return (path) => {
    const home = modules.find(({ name }) => `${path}/`.startsWith(`${name}/`));
    return home ? packageIn(posix.join(home.folder, path.slice(home.name.length))) : null;
  };
};
