// What an import or a decorator does as a module loads, which comparing statements does not show.
import { type Comparison, difference } from './compare.js';
import { idOf, type Module, prefixesOf, type Statement } from './module.js';

/** Gives the module of a tree that has this dotted name. */
export type FindModule = (id: string) => Promise<Module | undefined>;

/** The dotted names that may be modules, with the packages above them. */
function importedBy(module: Module, where: 'top' | 'functions'): string[] {
  const nodes = new Set(
    module.statements
      .filter((one) => one.isImport && (one.function ? 'functions' : 'top') === where)
      .map(({ node }) => node),
  );
  return module.imports
    .filter(({ statement }) => nodes.has(statement))
    .flatMap(({ target }) => prefixesOf(target));
}

/** The repo's modules that importing these names loads. */
async function loadedBy(names: string[], find: FindModule, except: Set<string>): Promise<Module[]> {
  const [pending, modules] = [new Set(names), [] as Module[]];
  for (const name of pending) {
    const module = except.has(name) ? undefined : await find(name);
    if (!module) continue;
    modules.push(module);
    for (const next of importedBy(module, 'top')) pending.add(next);
  }
  return modules;
}

/** Where a file stops loading a module of the repo that does something as it loads. */
export async function droppedImports(
  { before, after, moves }: Comparison,
  find: { base: FindModule; head: FindModule },
): Promise<string[]> {
  const source = after.filter(({ isTest }) => !isTest);
  // An import in a function goes wherever the function does.
  const inFunctions = new Set(source.flatMap((module) => importedBy(module, 'functions')));
  const found: string[] = [];

  for (const old of before.filter(({ isTest }) => !isTest)) {
    const now = moves.modules.get(old) ?? source.find(({ id }) => id === old.id);
    if (!now) continue;
    const kept = new Set([...prefixesOf(now.id), ...importedBy(now, 'top')]);
    const dropped = [
      ...importedBy(old, 'top'),
      ...importedBy(old, 'functions').filter((name) => !inFunctions.has(moves.relocate(name))),
    ].filter((name) => !kept.has(moves.relocate(name)));

    const effects = (await loadedBy(dropped, find.base, kept)).flatMap(
      ({ statements, language }) =>
        statements.find(
          (one) =>
            !one.function && !one.parent?.definition && language.structure.hasEffect?.(one.node),
        ) ?? [],
    );
    if (effects.length === 0) continue;
    const still = new Set((await loadedBy([...kept], find.head, new Set())).map(({ id }) => id));
    for (const { module, line } of effects)
      if (!still.has(moves.relocate(module.id)))
        found.push(`${now.path} no longer imports ${module.path}, which acts at line ${line}`);
  }
  return found;
}

/** Where a definition that its decorator may register changes its module or its turn. */
export function movedRegistrations({ before, after, moves }: Comparison): string[] {
  const registered = (modules: Module[], relocate: (name: string) => string) =>
    modules
      .filter(({ isTest }) => !isTest)
      .flatMap(({ statements }) => statements)
      .flatMap((statement) => {
        const { module, node, definition } = statement;
        if (!definition || !module.language.structure.isRegistered?.(node)) return [];
        const id = relocate(idOf(module, definition));
        // A method's turn is among those of its class.
        const home = definition.owner ? idOf(module, definition.owner) : module.id;
        return [{ statement, id, home: relocate(home) }];
      });
  const [old, now] = [registered(before, moves.relocate), registered(after, (name) => name)];
  const [oldIds, newIds] = [new Set(old.map(({ id }) => id)), new Set(now.map(({ id }) => id))];

  const moved: Statement[] = [...new Set(now.map(({ home }) => home))].flatMap((home) => {
    const was = old.filter((one) => one.home === home && newIds.has(one.id));
    const is = now.filter((one) => one.home === home && oldIds.has(one.id));
    return difference(was, is, ({ id }) => id)[1].map(({ statement }) => statement);
  });
  return moved.map(
    ({ module, line, definition }) =>
      `${module.path}:${line} moves ${definition?.name}, which its decorator may register`,
  );
}
