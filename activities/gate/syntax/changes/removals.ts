// What a change removes from the source, what goes with it, and what still needs it.
import type { Named } from '../../../../rules/gate/analysis.js';
import type { Use } from '../structure.js';
import type { Comparison, Unit } from './compare.js';
import { formOf, isSubsequence, tokensOf } from './forms.js';
import {
  follower,
  idOf,
  lastName,
  lineage,
  type Module,
  prefixesOf,
  type Statement,
} from './module.js';

/** The dotted names that the source offered and no longer does, whether they were removed or moved. */
export function vanishedNames(
  { before, after, moves }: Comparison,
  modules: Set<string>,
): Set<string> {
  const ownTops = new Set(before.map(({ id }) => id.split('.')[0]));
  const stillDefined = new Set(after.flatMap(({ names }) => [...names.bindings.keys()]));
  const names = before
    .filter(({ isTest }) => !isTest)
    .flatMap(({ id, root, language, names: { bindings } }) => {
      const now = after.find((module) => module.id === id)?.names;
      const isOffered = (name: string): boolean =>
        Boolean(
          now?.isOpen ||
            now?.bindings.has(name) ||
            (now?.bindings.has('*') && stillDefined.has(name)),
        );
      const exported = language.constructs.exports?.(root);
      const own = [...bindings].filter(
        ([name, [target = '']]) =>
          ownTops.has(target.split('.')[0]) && exported?.has(name) !== false,
      );
      return [
        id,
        ...own.flatMap(([name]) => (name === '*' || isOffered(name) ? [] : `${id}.${name}`)),
      ];
    });
  // A package may have offered a name with an import of everything.
  const throughPackages = [...moves.gone, ...moves.pairs.map(([from]) => from)]
    .filter(({ owner, name, module }) => !owner && !module.isTest && !stillDefined.has(name))
    .filter(
      ({ module, name }) => !module.language.constructs.exports || module.names.bindings.has(name),
    )
    .flatMap(({ module, name }) =>
      prefixesOf(module.id)
        .slice(1)
        .map((above) => `${above}.${name}`),
    );
  return new Set([...names, ...throughPackages].filter((name) => !modules.has(name)));
}

/** Where these modules use one of the vanished names. */
export function danglingReferences(modules: Module[], vanished: Set<string>): string[] {
  const follow = follower(modules);
  const isOffered = (name: string): boolean =>
    modules.some((module) =>
      name === `${module.id}.${lastName(name)}`
        ? module.names.isOpen || module.names.bindings.has(lastName(name))
        : module.definitions.some((one) => idOf(module, one) === name),
    );

  const found = modules.flatMap(({ id, path, imports, language, names: { uses } }) => {
    // A file keeps the use of a name that it stops exporting.
    const isOwn = (use: Use): boolean =>
      Boolean(language.constructs.exports) &&
      use.kind === 'global' &&
      use.isBound &&
      use.targets.every((target) => target.startsWith(`${id}.`));
    const used = [...uses].flatMap(([node, use]) =>
      use.kind === 'global' && !isOwn(use)
        ? use.targets.map((target) => ({ statement: node, target }))
        : [],
    );
    return [...imports, ...used].flatMap(({ statement, target }) => {
      const name = prefixesOf(follow(target)).find(
        (prefix) => vanished.has(prefix) && !isOffered(prefix),
      );
      return name ? `${name} at ${path}:${statement.line}` : [];
    });
  });
  return [...new Set(found)];
}

export interface Removal {
  /** The units that do nothing but drop what was removed, or the mention of it. */
  units: Set<Unit>;
  /** The tests that use what was removed, and the removed definitions, which may hold doctests. */
  ownTests: Named[];
  /** Where code that stays no longer uses what was removed, as a table that loses an entry. */
  unhooked: string[];
}

export function removalIn({ before, after, units, moves, spelling, tokens }: Comparison): Removal {
  const goneModules = before.filter(
    (old) => !moves.modules.has(old) && !after.some(({ id }) => id === old.id),
  );
  const gone = new Set(moves.gone.map(({ id }) => id));
  const isGone = ({ module, definition }: Statement): boolean =>
    goneModules.includes(module) ||
    (definition !== undefined && gone.has(idOf(module, definition)));

  const removed = new Set(goneModules.filter(({ isTest }) => !isTest).map(({ id }) => id));
  const isRemoved = (token: string): boolean =>
    token
      .split('|')
      .some((name) => [...prefixesOf(name), `.${lastName(name)}`].some((one) => removed.has(one)));
  const mentions = (one: Statement): boolean => tokens(one).some(isRemoved);

  // A fixture or a helper that uses removed code makes its own users part of the removal.
  const ownTests: Named[] = [];
  const pending = new Set(moves.gone);
  for (let size = 0; size !== pending.size; ) {
    size = pending.size;
    for (const one of pending) {
      const { id, name, module, node, owner } = one;
      const inside = module.statements.filter(
        (s) => s.node.start >= node.start && s.node.end <= node.end,
      );
      if (module.isTest && !inside.some(mentions)) continue;
      pending.delete(one);
      ownTests.push({ path: module.path, name });
      const packages = prefixesOf(module.id).map((above) => `${above}.${name}`);
      for (const form of [id, `"${name}"`, ...(owner || module.isTest ? [`.${name}`] : packages)])
        removed.add(form);
    }
  }

  /** As when `__all__` or a table loses the entry for a removed name. */
  const isTrimmed = (old: Statement, next: Statement): boolean => {
    const [was, is] = [tokens(old), tokens(next)];
    const isName = (token: string): boolean => /^[a-z_][\w/]*\./i.test(token);
    return (
      isSubsequence(is, was) &&
      was.every((token) => is.includes(token) || !isName(token) || isRemoved(token))
    );
  };
  const onlyRemoves = ({ deleted, added }: Unit): boolean => {
    const rest = deleted.filter((one) => !lineage(one).some(isGone));
    // In the source, a function that stays keeps its body and its header, and so does a class.
    const mayGo = (one: Statement): boolean =>
      (one.module.isTest || !(one.function || one.definition?.body)) &&
      lineage(one).some((around) => deleted.includes(around) && mentions(around));
    return rest.every(mayGo) && added.every((next) => rest.some((old) => isTrimmed(old, next)));
  };

  const removing = units.filter(onlyRemoves);
  const trimmed = removing.flatMap(({ added: [head] }) =>
    head?.definition && head.module.isTest
      ? { path: head.module.path, name: head.definition.name }
      : [],
  );

  /** A removed constant counts too if it is a field, or hands removed code to a call. */
  const isUnhooked = (one: Statement): boolean => {
    const { module, node, parent, definition } = one;
    const { structure, constructs } = module.language;
    if (module.isTest || goneModules.includes(module) || lineage(parent).some(isGone)) return false;
    if (!isGone(one)) return !structure.listsExports?.(node);
    if (definition?.kind !== 'constant') return false;
    const [, ...value] = tokens(one);
    const passed = node.walk().flatMap((part) => constructs.call(part)?.args ?? []);
    const used = definition.owner
      ? value
      : passed.flatMap((part) => tokensOf(formOf(part, module, spelling(module))));
    return used.some(isRemoved);
  };
  const unhooked = removing
    .flatMap(({ deleted }) => deleted.filter(isUnhooked))
    .map(({ module, line }) => `${module.path}:${line} on base stops using what is removed`);
  return { units: new Set(removing), ownTests: [...ownTests, ...trimmed], unhooked };
}
