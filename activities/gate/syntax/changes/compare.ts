// Compares the statements of all the changed files, wherever each has gone.
import { diffArrays } from 'diff';
import { groupBy } from '../../../../rules/group-by.js';
import { asWritten, headerOf, type Spelling, tokensOf, withNumberedLocals } from './forms.js';
import {
  follower,
  headerPartsOf,
  idOf,
  lineage,
  type Module,
  prefixesOf,
  type Statement,
} from './module.js';
import { findMoves, type Moves } from './moves.js';
import { guessesOwner } from './renamed-members.js';

/** A function, the rest of a class, or the rest of a module, in both versions. */
export interface Unit {
  id: string;
  before: Statement[];
  after: Statement[];
  /** Statements that have no equal on the other side, given what their names stand for. */
  deleted: Statement[];
  added: Statement[];
  /** Those of them that only changed places. */
  reordered: Statement[];
}

export interface Comparison {
  before: Module[];
  after: Module[];
  moves: Moves;
  /** Those that differ. */
  units: Unit[];
  /** Imports of something that the old code did not use, or that give an old name a new meaning. */
  newImports: Statement[];
  /** Statements of the source that follow a method's rename on an object of unknown class. */
  guessed: Statement[];
  /** Writes each name as what it stands for. An old name is written as it is after the moves. */
  spelling(module: Module): Spelling;
  /** The tokens of a statement's header, in that spelling. */
  tokens(statement: Statement): string[];
}

/** The blocks around a statement, inside its function or class. A definition is placed by its conditions. */
export function placeOf(statement: Statement, spell: Spelling): string {
  const around = lineage(statement);
  const end = around.findIndex(({ parent }) => !parent || parent.definition?.body);
  const isPlaced = statement.definition?.body !== undefined;
  const labelOf = ({ label, parent }: Statement): string =>
    isPlaced && parent ? `${label} ${headerOf(parent, spell)}` : label;
  return around.slice(0, end).map(labelOf).join('/');
}

export function keyOf(statement: Statement, spell: Spelling): string {
  return `${placeOf(statement, spell)}:${headerOf(statement, spell)}`;
}

/** The items of each list that are not in their longest common subsequence. */
export function difference<T>(before: T[], after: T[], keyOf: (item: T) => string): [T[], T[]] {
  const keyed = (items: T[]) => items.map((item) => ({ item, key: keyOf(item) }));
  const parts = diffArrays(keyed(before), keyed(after), { comparator: (a, b) => a.key === b.key });
  const only = (side: 'removed' | 'added'): T[] =>
    parts.flatMap((part) => (part[side] ? part.value.map(({ item }) => item) : []));
  return [only('removed'), only('added')];
}

/** A class of tests with nothing in its header but its name. */
function onlyGroups(one: Statement): boolean {
  const isClass = one.module.isTest && one.definition?.kind === 'class';
  const { onlyGroups } = one.module.language.testing;
  return isClass && (onlyGroups?.(one.node) ?? tokensOf(headerOf(one, asWritten)).length === 2);
}

/** `unchanged` are the other modules that the names may lead through. */
export function compare(before: Module[], after: Module[], unchanged: Module[]): Comparison {
  const moves = findMoves(before, after);
  const [followOld, followNew] = [
    follower([...unchanged, ...before]),
    follower([...unchanged, ...after]),
  ];
  const old = new Set(before);
  const meaning = (module: Module, name: string): string =>
    old.has(module) ? moves.relocate(followOld(name)) : followNew(name);
  const spelling =
    (module: Module): Spelling =>
    (use) => {
      if (use.kind === 'global')
        return use.targets
          .map((name) => meaning(module, name))
          .sort()
          .join('|');
      if (use.kind === 'member') return old.has(module) ? moves.member(use.name) : use.name;
      return undefined;
    };

  // The order of a module's constants matters, so only one that left its module is compared alone.
  const travelled = moves.pairs
    .filter(([from, to]) => moves.relocate(from.module.id) !== to.module.id)
    .flatMap(([from, to]) => [from.id, to.id]);
  const alone = new Set(travelled);
  const unitOf = (statement: Statement): string => {
    const { module } = statement;
    // Where a package spans files, the order of its constants is not that of the text.
    const isUnordered =
      module.language.structure.packageOf !== undefined && !statement.parent?.definition;
    const ids = lineage(statement).flatMap(({ definition }) =>
      definition && (definition.body || isUnordered || alone.has(idOf(module, definition)))
        ? idOf(module, definition)
        : [],
    );
    const id = ids[0] ?? module.id;
    return `${module.isTest} ${old.has(module) ? moves.relocate(id) : id}`;
  };
  const unitsOf = (modules: Module[]): Map<string, Statement[]> =>
    groupBy(
      modules
        .flatMap(({ statements }) => statements)
        .filter((one) => !one.isImport && !onlyGroups(one)),
      unitOf,
    );

  const withoutLocals = (statements: Statement[]): string => {
    const spellings = new Map(
      statements.map(({ module }) => [module, withNumberedLocals(spelling(module))]),
    );
    return statements.map((one) => keyOf(one, spellings.get(one.module) ?? asWritten)).join('\n');
  };
  const [oldUnits, newUnits] = [unitsOf(before), unitsOf(after)];
  const units = [...new Set([...oldUnits.keys(), ...newUnits.keys()])].flatMap((key): Unit[] => {
    const [was, is] = [oldUnits.get(key) ?? [], newUnits.get(key) ?? []];
    if (was.length === is.length && withoutLocals(was) === withoutLocals(is)) return [];
    const meant = (one: Statement): string => keyOf(one, spelling(one.module));
    const [deleted, added] = was.length * is.length === 0 ? [was, is] : difference(was, is, meant);
    const [out, into] = [new Set(deleted.map(meant)), new Set(added.map(meant))];
    const reordered = [
      ...deleted.filter((one) => into.has(meant(one))),
      ...added.filter((one) => out.has(meant(one))),
    ];
    const id = key.slice(key.indexOf(' ') + 1);
    return [{ id, before: was, after: is, deleted, added, reordered }];
  });

  const differing = new Set(units.flatMap(({ deleted, added }) => [...deleted, ...added]));
  const kept = (all: Statement[] = []): Statement[] =>
    all.filter((one) => !differing.has(one) && !one.module.isTest);
  const renamesMembers = moves.pairs.some(([from, to]) => from.owner && from.name !== to.name);
  const guessed = (renamesMembers ? [...oldUnits] : []).flatMap(([key, was]) => {
    const is = kept(newUnits.get(key));
    return kept(was).flatMap((one, at) => (guessesOwner(one, moves, followOld) && is[at]) || []);
  });

  const imports = newImports(before, after, meaning);
  const tokens = (one: Statement): string[] => tokensOf(headerOf(one, spelling(one.module)));
  return { before, after, moves, units, spelling, tokens, guessed, newImports: imports };
}

function newImports(
  before: Module[],
  after: Module[],
  meaning: (module: Module, name: string) => string,
): Statement[] {
  const usedBy = (module: Module): string[] =>
    [
      ...module.imports.map(({ target }) => target),
      ...[...module.names.uses.values()].flatMap((use) =>
        use.kind === 'global' ? use.targets : [],
      ),
    ].flatMap((name) =>
      prefixesOf(meaning(module, name)).map((prefix) => `${module.isTest} ${prefix}`),
    );
  const known = new Set(before.flatMap(usedBy));
  const meanings = (module: Module | undefined, name: string): string[] =>
    module?.imports
      .filter((one) => one.name === name)
      .map(({ target }) => meaning(module, target)) ?? [];

  return after.flatMap((module) => {
    const old = before.find(({ id, path }) => path === module.path && id === module.id);
    const isNew = ({ name, target, statement }: Module['imports'][number]): boolean => {
      const [now, earlier] = [meaning(module, target), meanings(old, name)];
      if (earlier.includes(now) || module.language.structure.typing?.test(now)) return false;
      if (module.language.structure.onlyAbbreviates?.(statement)) return earlier.length > 0;
      return earlier.length > 0 || !known.has(`${module.isTest} ${now}`);
    };
    const nodes = new Set(module.imports.filter(isNew).map(({ statement }) => statement));
    return module.statements.filter(({ node }) => nodes.has(node));
  });
}

function unboundIn(statement: Statement): string[] {
  return headerPartsOf(statement).flatMap((part) => {
    const use = statement.module.names.uses.get(part);
    return use?.kind === 'global' && !use.isBound ? part.text : [];
  });
}

/**
 * The statements of a unit that were edited. One that stays in its file, and only has a new meaning
 * because an import changed, is not: the import stands for it.
 */
export function edited(unit: Unit): [deleted: Statement[], added: Statement[]] {
  const { deleted, added, reordered } = unit;
  if (deleted.length * added.length === 0) return [deleted, added];
  const rewritten = difference(
    deleted,
    added,
    (one) => `${one.module.path} ${keyOf(one, asWritten)} ${unboundIn(one)}`,
  );
  const all = new Set([...rewritten.flat(), ...reordered]);
  return [deleted.filter((one) => all.has(one)), added.filter((one) => all.has(one))];
}
