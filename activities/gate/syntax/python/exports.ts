// Which of a Python module's names are meant for others.
import { posix } from 'node:path';
import type { SyntaxNode } from '../tree.js';
import { importedBy } from './imports.js';
import { isUnderMain } from './loading.js';
import { defines } from './nodes.js';
import { contentOf } from './spelling.js';

const NOT_A_LIBRARY =
  /(^|\/)(_(?!_init__)[^/]*|(examples?|scripts?|tools|misc|bench\w*|migrations)\/.*|(setup|versioneer|bench\w*|manage)\.py)(\/|$)/;

function isOnlyForScript({ children }: SyntaxNode, name: string): boolean {
  const definesIt = (node: SyntaxNode): boolean => defines(node)?.name === name;
  const blocks = children.flatMap((node) => node.field('consequence') ?? []);
  const inScript = blocks.filter(isUnderMain).flatMap((block) => block.walk());
  return inScript.some(definesIt) && !children.some(definesIt);
}

export function isPublic(root: SyntaxNode, path: string, name?: string): boolean {
  if (name === undefined) return !NOT_A_LIBRARY.test(path);
  const [outer = '', ...members] = name.split('.');
  if (members.some((member) => /^_(?!_(init|call|iter|len|getitem|enter)__$)/.test(member)))
    return false;

  const all = root.children.find((node) => defines(node)?.name === '__all__');
  if (all) return all.all('string').some((text) => contentOf(text) === outer);
  if (/^(_|log(ger)?$|[A-Z]{1,2}$)/.test(outer) || isOnlyForScript(root, outer)) return false;
  // Only a package offers what it imports, and then only what is its own.
  const imported = root.children.flatMap(importedBy).find((one) => one.name === outer);
  if (!imported) return true;
  const folder = posix.basename(posix.dirname(path));
  const isOwn =
    imported.origin.startsWith('.') || imported.origin.split('.').slice(0, -1).includes(folder);
  return path === indexOf(path) && isOwn;
}

export function indexOf(path: string): string {
  return posix.join(posix.dirname(path), '__init__.py');
}
