// Which of a crate's items other crates can use.
import type { Constructs, SourceTree } from '../constructs.js';
import type { SyntaxNode } from '../tree.js';
import { boundBy, moduleOf } from './imports.js';
import { attributesOf, defines, lastOf } from './nodes.js';

/** Whether an item says `pub`, or is a part of something that shows all its parts. */
function isVisible(node: SyntaxNode): boolean {
  const owner = node.parent?.parent;
  const attributes = attributesOf(node);
  if (attributes.includes('doc(hidden)')) return false;
  return (
    node.children.some(({ type, text }) => type === 'visibility_modifier' && text === 'pub') ||
    attributes.some((one) => one.startsWith('macro_export')) ||
    /^(enum|trait)_item$/.test(owner?.type ?? '')
  );
}

const namesOf = (node: SyntaxNode): string[] =>
  node.type === 'impl_item'
    ? []
    : [defines(node)?.name ?? boundBy(node).map(({ name }) => name)].flat();

/** The implementation of a trait is as public as its type. Its methods go by the trait. */
function offers(parent: SyntaxNode, [name = '', ...rest]: string[]): boolean {
  const [type = ''] = name.split(' as ');
  if (!parent.children.some((node) => namesOf(node).includes(type) && isVisible(node)))
    return false;
  const bodies = parent.children.flatMap((node) =>
    defines(node)?.name === type ? (defines(node)?.body ?? []) : [],
  );
  return rest.length === 0 || (type === name && bodies.some((body) => offers(body, rest)));
}

export const isPublic: Constructs['isPublic'] = (root, _path, name) =>
  name === undefined || offers(root, name.split('.'));

export function exports(root: SyntaxNode): Map<string, string> {
  const traits = root.children.flatMap((node) =>
    node.field('trait') ? (defines(node)?.name ?? []) : [],
  );
  const own = root.children.filter(isVisible).flatMap(namesOf);
  const all = [...own, ...traits.filter((name) => own.includes(name.split(' as ')[0] ?? ''))];
  return new Map(all.map((name) => [name, name]));
}

/** A module is public if those above it say so, and otherwise in what they pass on with `pub use`. */
export async function publicExports(
  path: string,
  tree: SourceTree,
): Promise<(name: string) => boolean> {
  if (/(^|\/)src\/lib\.rs$/.test(path)) return () => true;
  const [own = '', ...outer] = moduleOf(path).split('.').reverse();
  const above = outer.reverse().join('/');
  const file = [`${above}.rs`, `${above}/mod.rs`, `${above}/lib.rs`].find((one) =>
    tree.paths.includes(one),
  );
  const parent = file && file !== path && (await tree.read(file));
  if (!parent) return () => false;

  const isOffered = await publicExports(file, tree);
  const passed = parent.root.children.filter(isVisible).flatMap(boundBy);
  return (exported) => {
    const [name] = exported.split(' as ');
    return passed.some(({ name: as, origin }) =>
      origin === `self.${own}`
        ? isOffered(as)
        : [name, '*'].some((last) => `.${origin}`.endsWith(`.${own}.${last}`)) && isOffered(as),
    );
  };
}

/** Without what a caller cannot tell: lifetimes, paths, and a slice in the place of a vector. */
export function signature(definition: SyntaxNode): string {
  const parameters = definition.field('parameters')?.children ?? [];
  const types = [...parameters, definition].map(
    (node) => (node.field('return_type') ?? node.field('type'))?.text ?? '',
  );
  const receiver = parameters.find(({ type }) => type === 'self_parameter')?.text ?? '';
  return (definition.type === 'impl_item' ? [] : [receiver.replace(/^mut /, ''), ...types])
    .join()
    .replace(/\bSelf\b/g, lastOf(definition.parent?.parent?.field('type')))
    .replace(/'\w+,?|\w+::|\s/g, '')
    .replace(/<>|,(?=[>)])/g, '')
    .replace(/&Vec<(\w+)>/g, '&[$1]')
    .replace(/&String\b/g, '&str');
}
