// Finds what was moved or renamed. A wrong guess is safe: paired code is still compared in full.
import { groupBy } from '../../../../rules/group-by.js';
import type { Definition } from '../definitions.js';
import { normalForm } from '../normal-form.js';
import { formOf, headerOf, shapeOf } from './forms.js';
import { idOf, type Module, prefixesOf } from './module.js';

export interface Defined extends Definition {
  id: string;
  module: Module;
}

export interface Moves {
  pairs: [Defined, Defined][];
  modules: Map<Module, Module>;
  /** Definitions that only the old code has, and only the new, once the pairs are taken out. */
  gone: Defined[];
  fresh: Defined[];
  /** The new dotted name for an old one. */
  relocate(name: string): string;
  /** The new name of an attribute. */
  member(name: string): string;
  /** Whether `relocate` renames an attribute in it that is not known to be the renamed method. */
  isGuess(name: string): boolean;
}

function definedIn(modules: Module[]): Defined[] {
  return modules.flatMap((module) =>
    module.definitions.map((definition) => ({
      ...definition,
      module,
      id: idOf(module, definition),
    })),
  );
}

function mayRename({ module, node }: Defined): boolean {
  return module.isTest || !module.language.structure.isFoundImplicitly(node);
}

/** A test that kept all its statements, or any other function that kept its parameters. */
function isRewrittenAs(old: Defined, next: Defined): boolean {
  if (!old.body || !next.body || old.module.id !== next.module.id) return false;
  if (!old.module.isTest) {
    const [a, b] = [old, next].map(({ node, module }) => formOf(node, module, () => '_'));
    return a === b;
  }
  const [was = [], is = []] = [old, next].map(({ body, module }) =>
    body?.children.map((node) => normalForm(node, module.language)).filter(Boolean),
  );
  return was.length > 0 && was.every((form) => is.includes(form));
}

/** The private fields that a class sets, and reads too: one that it only sets is for a base class. */
function fieldsOf(owner: Defined): Defined[] {
  const { constructs, structure } = owner.module.language;
  const [set, read] = [new Set<string>(), new Set<string>()];
  for (const part of owner.node.all(...constructs.types.member)) {
    const [object = '', name = '', more] = constructs.chain(part);
    if (more || !constructs.names.receiver?.test(object) || !structure.isPrivate(name)) continue;
    (part.parent && constructs.assignment(part.parent)?.target === part ? set : read).add(name);
  }
  return [...set]
    .filter((name) => read.has(name))
    .map((name) => ({
      ...owner,
      kind: 'constant',
      name,
      id: `${owner.id}.${name}`,
      owner,
    }));
}

/** An old module goes where most of its definitions went, or to a new one of the same shape. */
function movedModules(before: Module[], after: Module[], pairs: [Defined, Defined][]) {
  const [oldIds, newIds] = [before, after].map((side) => new Set(side.map(({ id }) => id)));
  const free = new Set(after.filter(({ id }) => !oldIds?.has(id)));
  const shapes = groupBy([...free], (module) => shapeOf(module.root, module));
  const moved = new Map<Module, Module>();

  for (const old of before.filter(({ id }) => !newIds?.has(id))) {
    const homes = pairs.filter(([from]) => from.module === old).map(([, to]) => to.module);
    const ranked = [...groupBy(homes, ({ id }) => id).values()].sort((a, b) => b.length - a.length);
    const alike = (shapes.get(shapeOf(old.root, old)) ?? []).filter(
      ({ isTest }) => isTest === old.isTest,
    );
    const namesake = alike.filter(({ id }) => id.split('.').at(-1) === old.id.split('.').at(-1));
    const next = [...(ranked[0] ?? []), ...namesake, ...alike].find((module) => free.has(module));
    if (!next) continue;
    free.delete(next);
    moved.set(old, next);
  }
  return moved;
}

export function findMoves(before: Module[], after: Module[]): Moves {
  const [old, now] = [definedIn(before), definedIn(after)];
  const [oldIds, newIds] = [new Set(old.map(({ id }) => id)), new Set(now.map(({ id }) => id))];
  const [names, members] = [new Map<string, string>(), new Map<string, string>()];
  const pairs: [Defined, Defined][] = [];

  const moved = (name: string): string => {
    const prefix = prefixesOf(name).find((known) => names.has(known));
    return prefix ? names.get(prefix) + name.slice(prefix.length) : name;
  };
  const gone = (): Defined[] => old.filter(({ id }) => !newIds.has(moved(id)));
  const fresh = (): Defined[] => {
    const taken = new Set([...oldIds].map(moved));
    return now.filter(({ id }) => !taken.has(id));
  };

  function pair(from: Defined, to: Defined): void {
    pairs.push([from, to]);
    names.set(from.id, to.id);
    if (from.owner && !from.module.isTest) members.set(from.name, to.name);
  }

  const shapes = new Map<Module, string>();
  function shapeOfFile(module: Module): string {
    const shape =
      shapes.get(module) ??
      module.statements.map((one) => (one.isImport ? '' : headerOf(one, () => '_'))).join('');
    shapes.set(module, shape);
    return shape;
  }

  /** Pairs those that have the same key, and of which `fits` holds. */
  function pairBy(
    isEligible: (one: Defined) => boolean,
    keyOf: (one: Defined) => string,
    fits: (from: Defined, to: Defined) => boolean = () => true,
  ): void {
    const homeOf = ({ id, owner, module }: Defined, isOld: boolean): string => {
      const home = owner && !module.isTest ? id.slice(0, id.lastIndexOf('.')) : '';
      return `${module.isTest} ${isOld ? moved(home) : home}`;
    };
    const free = groupBy(fresh().filter(isEligible), (one) => homeOf(one, false) + keyOf(one));
    const taken = new Set<string>();
    for (const from of gone().filter(isEligible)) {
      if (names.has(from.id)) continue;
      const group = free.get(homeOf(from, true) + keyOf(from)) ?? [];
      const fitting = (one: Defined): boolean => !taken.has(one.id) && fits(from, one);
      const isTwin = ({ module }: Defined): boolean =>
        shapeOfFile(module) === shapeOfFile(from.module);
      // Files that are renamed together may each have a definition of this shape.
      const twin = group.length > 1 && group.find((one) => isTwin(one) && fitting(one));
      const to = twin || group.find(fitting);
      if (!to) continue;
      taken.add(to.id);
      pair(from, to);
    }
  }

  // Classes go first, and take their members along. The name of a public field is part of the data.
  const isOuter = ({ owner, kind, module }: Defined): boolean =>
    !owner && (kind !== 'function' || !module.isTest);
  const isPrivateField = ({
    name,
    module: {
      language: { structure },
    },
  }: Defined): boolean => structure.packageOf !== undefined && structure.isPrivate(name);
  const isInner = (one: Defined): boolean =>
    !isOuter(one) && (one.kind !== 'constant' || isPrivateField(one));
  const shape = ({ node, module }: Defined): string => shapeOf(node, module);
  const kindOf = ({ kind }: Defined): string => (kind === 'method' ? 'function' : kind);
  for (const isEligible of [isOuter, isInner]) {
    const isRenamable = (one: Defined): boolean => isEligible(one) && mayRename(one);
    pairBy(isEligible, ({ node, module }) => normalForm(node, module.language));
    pairBy(isEligible, (one) => `${kindOf(one)} ${one.name}`);
    pairBy(isRenamable, shape);
    pairBy(isRenamable, kindOf, isRewrittenAs);
  }

  // A compiler makes the implementations of a method follow its new name.
  const member = (name: string): string => members.get(name) ?? name;
  pairBy(
    ({ kind, module }) => kind === 'method' && module.language.constructs.checksNames === true,
    ({ name }) => member(name),
  );

  // A new name that the old code has anywhere could merge two fields.
  const words = new Set(before.flatMap(({ text }) => text.split(/\W+/)));
  for (const owner of old.filter(({ kind, module }) => kind === 'class' && !module.isTest)) {
    const is = now.filter(({ id }) => id === moved(owner.id)).flatMap(fieldsOf);
    const lost = fieldsOf(owner).filter(({ name }) => !is.some((one) => one.name === name));
    const gained = is.filter(({ name }) => !words.has(name));
    if (lost.length === gained.length)
      for (const [at, from] of lost.entries()) pair(from, gained[at] as Defined);
  }

  const modules = movedModules(before, after, pairs);
  for (const [from, to] of modules) if (!names.has(from.id)) names.set(from.id, to.id);
  // A package may offer all that its modules have, with an import that this change did not touch.
  for (const [from, to] of pairs.filter(([from, to]) => !from.owner && from.name !== to.name)) {
    for (const above of prefixesOf(from.module.id).slice(1))
      if (!oldIds.has(`${above}.${from.name}`))
        names.set(`${above}.${from.name}`, `${moved(above)}.${to.name}`);
  }

  const relocate = (name: string): string => {
    const next = moved(name);
    return newIds.has(next) ? next : next.replace(/(?<=\.)\w+/g, member);
  };
  const isGuess = (name: string): boolean => relocate(name) !== moved(name);
  return { pairs, modules, gone: gone(), fresh: fresh(), relocate, member, isGuess };
}
