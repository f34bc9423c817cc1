// What could stop a module from loading, though its statements are the same.
import { headerPartsOf, idOf, lastName, type Module, prefixesOf } from './module.js';
import type { FindModule } from './side-effects.js';

async function brokenImports(module: Module, find: FindModule): Promise<string[]> {
  const { constructs, structure } = module.language;
  const top = prefixesOf(module.id).at(-1);
  const found: string[] = [];
  for (const { statement, target } of module.imports) {
    if (prefixesOf(target).at(-1) !== top) continue;
    const from = await find(prefixesOf(target)[1] ?? '');
    const offered = from && constructs.exports?.(from.root);
    const name = lastName(target);
    const isOffered = offered && (name === '*' || offered.has(name) || offered.has('*'));
    found.push(`style ${structure.importStyle?.(statement)}`);
    if (!isOffered && !(await find(target))) found.push(`import ${target}`);
  }
  return found;
}

/** The names that are used as the module loads, above their definitions. */
function earlyUses(module: Module): string[] {
  const starts = new Map(module.definitions.map((one) => [idOf(module, one), one.node.start]));
  return module.statements
    .filter((one) => !one.function)
    .flatMap(headerPartsOf)
    .flatMap((part) => {
      const use = module.names.uses.get(part);
      const names = use?.kind === 'global' ? use.targets.flatMap(prefixesOf) : [];
      return names.filter((name) => (starts.get(name) ?? 0) > part.start).map(lastName);
    });
}

/** Those of the new modules that have no obstacle but such as the old ones loaded with. */
export async function loadingAsBefore(
  modules: Record<'before' | 'after', Module[]>,
  find: Record<'base' | 'head', FindModule>,
): Promise<Set<Module>> {
  const isRead = ({ language }: Module): boolean => language.structure.importStyle !== undefined;
  const obstacles = async (module: Module, inTree: FindModule): Promise<string[]> => [
    ...(await brokenImports(module, inTree)),
    ...earlyUses(module),
  ];
  const known = new Set<string>();
  for (const module of modules.before.filter(isRead))
    for (const obstacle of await obstacles(module, find.base)) known.add(obstacle);

  const loading = new Set<Module>();
  for (const module of modules.after.filter((one) => isRead(one) && !one.isTest))
    if ((await obstacles(module, find.head)).every((one) => known.has(one))) loading.add(module);
  return loading;
}
