// Changes that break a caller outside the repo.
import { namespaceOf } from '../syntax/changes/module.js';
import { type Definition, definitions } from '../syntax/definitions.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { assignmentsIn, importsOf, namesIn } from './code.js';
import type { ChangedCode, Finding, Tree } from './findings.js';
import { breakage } from './signatures.js';

/** The last definition of a name is the one in force; those before it are overloads. */
function byName(files: ParsedFile[]): Map<string, Definition & { file: ParsedFile }> {
  return new Map(
    files.flatMap((file) => definitions(file).map((one) => [one.qualifiedName, { ...one, file }])),
  );
}

/** Whether a module may offer a name that it does not define: by an import, say. */
function mayOffer(file: ParsedFile, name: string): boolean {
  const statements = file.root.children.filter((node) => !file.language.defines(node));
  const targets = statements
    .flatMap((node) => assignmentsIn(file, node))
    .flatMap(({ target }) => namesIn(file, target));
  return (
    targets.includes(name) ||
    importsOf(file).some((one) => one.name === name || one.name === '*') ||
    definitions(file).some(
      (one) => !one.owner && file.language.constructs.names.makesNames?.test(one.name),
    )
  );
}

/** Whether a member that left its class is now set on the object, or comes from a base class. */
function mayRemain(
  file: ParsedFile,
  owner: Definition,
  name: string,
  known: Definition[],
): boolean {
  const { chain } = file.language.constructs;
  if (assignmentsIn(file, owner.node).some(({ target }) => chain(target).at(-1) === name))
    return true;

  const family = new Set([owner]);
  for (const { node, body } of family) {
    const header = body ? node.walk((child) => child !== body).map(({ text }) => text) : [];
    for (const base of known)
      if (base.kind === 'class' && header.includes(base.name)) family.add(base);
  }
  return known.some((one) => one.name === name && one.owner && family.has(one.owner));
}

/** A private module is public in what its package takes from it. */
async function publicNames(
  { root, path, language }: ParsedFile,
  tree: Tree,
): Promise<(name: string) => boolean> {
  const { isPublic, indexOf, exports, publicExports } = language.constructs;
  if (exports && publicExports) {
    const isOffered = await publicExports(path, tree);
    const inner = [...exports(root)].flatMap(([name, own]) => (isOffered(name) ? own : []));
    return (name) => isPublic(root, path, name) && inner.includes(name.split('.')[0] ?? '');
  }
  if (isPublic(root, path)) return (name) => isPublic(root, path, name);

  const index = await tree.read(indexOf?.(path) ?? path);
  const own = language.structure.moduleOf(path).split('.').at(-1);
  const taken = index && isPublic(index.root, index.path) ? importsOf(index) : [];
  return (name) =>
    isPublic(root, path, name) &&
    taken.some(({ origin }) => origin.endsWith(`${own}.${name.split('.')[0]}`));
}

function exportedBy({ root, language }: ParsedFile): Set<string> {
  const { exports, exportedTypes } = language.constructs;
  return new Set([...(exports?.(root).keys() ?? []), ...(exportedTypes?.(root) ?? [])]);
}

/** The public names that a file no longer exports, where it says what it does. */
async function lostExports(
  before: ParsedFile,
  after: ParsedFile | undefined,
  tree: Tree,
): Promise<string[]> {
  const { root, path, language } = before;
  const { publicExports } = language.constructs;
  if (!publicExports) return [];
  const [old, now] = [exportedBy(before), after && exportedBy(after)];
  const stars = (file: SyntaxNode): number =>
    file.children.flatMap(language.constructs.imports).filter(({ name }) => name === '*').length;
  // The names may now come with all those of another file.
  if (after && now?.has('*') && (!old.has('*') || stars(after.root) > stars(root))) return [];
  const lost = [...old].filter((name) => name !== '*' && !now?.has(name));
  return lost.length > 0 ? lost.filter(await publicExports(path, tree)) : [];
}

/** The names that a package now offers from a file that did not have them. */
async function newExports(source: ChangedCode[], tree: Tree): Promise<Set<string>> {
  const names = new Set<string>();
  for (const { path, before, after } of source) {
    const { publicExports } = after?.language.constructs ?? {};
    if (!after || !publicExports) continue;
    const old = before && exportedBy(before);
    const fresh = [...exportedBy(after)].filter((name) => name !== 'default' && !old?.has(name));
    for (const name of fresh[0] ? fresh.filter(await publicExports(path, tree)) : [])
      names.add(name);
  }
  return names;
}

async function changesTo(
  before: ParsedFile,
  changed: ParsedFile[],
  rehomed: Set<string>,
  tree: Tree,
): Promise<Finding[]> {
  const { parameters, signature, imports, names, exports } = before.language.constructs;
  const homes = changed.filter((file) => namespaceOf(file) === namespaceOf(before));
  const after = homes.find(({ path }) => path === before.path) ?? homes[0];
  const isPublic = await publicNames(before, tree);
  const current = byName(after ? [...homes, after] : []);
  const gone = (name: string, node: SyntaxNode): Finding => ({
    file: before,
    node,
    why: `(on base) had the public \`${name}\`, which is gone`,
  });
  const isGone = (name: string): boolean =>
    !exports && !current.has(name) && !(after && mayOffer(after, name));

  const defined = [...byName([before])].flatMap(([name, old]): Finding[] => {
    if (!isPublic(name)) return [];
    const now = current.get(name);
    if (after && now) {
      const [was, is] = [parameters(old.node), parameters(now.node)];
      const roots = [before, ...homes].map(({ root }) => root);
      const isRetyped = signature?.(old.node, roots) !== signature?.(now.node, roots);
      const why =
        (was && is && breakage(was, is, now.node.text)) || (isRetyped && 'has other types');
      return why ? [{ file: now.file, node: now.node, why: `${name} ${why}` }] : [];
    }
    // A method that stands outside its class is as a function, unless it is set on an exported object.
    if (!old.owner || !(old.owner.body || exports))
      return isGone(name) ? [gone(name, old.node)] : [];

    // The members of a class that is gone need no mention.
    const owner = current.get(old.owner.qualifiedName);
    if (!after || !owner || names.special.test(old.name)) return [];
    if (old.owner.body && owner.kind !== 'class') return [];
    const home = old.owner.body ? owner : { ...owner, node: after.root };
    return mayRemain(after, home, old.name, changed.flatMap(definitions))
      ? []
      : [gone(name, old.node)];
  });
  const passedOn = before.root.children.flatMap((node) =>
    imports(node)
      .filter(({ name }) => name !== '*' && isPublic(name) && isGone(name))
      .map(({ name }) => gone(name, node)),
  );
  const unexported = (await lostExports(before, after, tree))
    .filter((name) => !rehomed.has(name))
    .map((name) => gone(name, byName([before]).get(name)?.node ?? before.root));
  return [...defined, ...passedOn, ...unexported];
}

export async function interfaceChanges(source: ChangedCode[], tree: Tree): Promise<Finding[]> {
  const changed = source.flatMap(({ after }) => after ?? []);
  const rehomed = await newExports(source, tree);
  const found: Finding[] = [];
  const oldTree: Tree = {
    ...tree,
    paths: [...tree.paths, ...source.flatMap(({ before }) => before?.path ?? [])],
    read: async (path) => source.find((one) => one.path === path)?.before ?? tree.read(path),
  };
  for (const { before } of source) {
    const offering = before?.language.constructs.publicExports ? oldTree : tree;
    if (before) found.push(...(await changesTo(before, changed, rehomed, offering)));
  }
  return found;
}
