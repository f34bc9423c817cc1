// How the changed units of a change depend on one another.
import { assignmentsIn, importsOf, namesIn } from '../reading/code.js';
import type { Edit } from '../syntax/edit.js';
import { normalForm } from '../syntax/normal-form.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { Unit } from './units.js';

export interface FileUnits {
  sides: [before: ParsedFile, after: ParsedFile];
  units: Unit[];
}

type Side = 'old' | 'current';

function namesBound({ sides: [file] }: FileUnits, unit: Unit, side: Side): string[] {
  if (unit.name) return unit[side].map(() => unit.name);
  return unit[side]
    .flatMap((node) => node.walk())
    .flatMap(file.language.constructs.imports)
    .map(({ name }) => name);
}

/** Puts back the imports and definitions that a unit's old text needs, and that the change took out. */
export function supportOf(file: FileUnits, unit: Unit): Edit[] {
  const present = file.units.flatMap((one) => namesBound(file, one, 'current'));
  const removed = file.units.filter((one) => one !== unit && one.current.length === 0);

  const needed = new Set([unit]);
  for (const { old } of needed) {
    const used = old
      .flatMap((node) => namesIn(file.sides[0], node))
      .filter((name) => !present.includes(name));
    for (const other of removed)
      if (namesBound(file, other, 'old').some((name) => used.includes(name))) needed.add(other);
  }
  const { importOf } = file.sides[0].language.constructs;
  return removed
    .filter((one) => needed.has(one))
    .flatMap((one) => {
      const [node] = one.old;
      if (!importOf || !node || one.kind !== 'import') return one.undo;
      const absent = namesBound(file, one, 'old').filter((name) => !present.includes(name));
      const text = importOf(node, absent);
      return one.undo.map((edit) => ({ ...edit, text: edit.text.replace(node.text, () => text) }));
    });
}

/** Tells whether some other changed unit mentions a unit's name, on one side of the change. */
export function usageIn(files: FileUnits[], side: Side): (unit: Unit) => boolean {
  const users = files.flatMap(({ sides: [file], units }) =>
    units
      .filter(({ kind }) => kind !== 'import')
      .map((unit) => ({ unit, names: new Set(unit[side].flatMap((node) => namesIn(file, node))) })),
  );
  return (unit) => users.some((user) => user.unit !== unit && user.names.has(unit.name));
}

/** Whether a unit's name now stands for a new definition that has its old code. */
export function becameAlias({ sides: [, file], units }: FileUnits, unit: Unit): boolean {
  const [alias] = unit.current.flatMap((node) => assignmentsIn(file, node));
  const target = units.find(
    ({ name, scope }) => name === alias?.value.text && scope === unit.scope,
  );
  if (unit.kind !== 'constant' || !target || target.old.length > 0) return false;
  const formOf = ({ name }: Unit, nodes: Unit[Side]): string =>
    nodes
      .map((node) =>
        normalForm(node, file.language, ({ text }) => (text === name ? '_' : undefined)),
      )
      .join();
  return formOf(unit, unit.old) === formOf(target, target.current);
}

/** The new names that an import only passes on, as a package's index does. */
export function reexported(file: FileUnits, unit: Unit): string[] {
  const [before, after] = file.sides;
  const rest = after.root.children.filter((node) => !unit.current.includes(node));
  const known = new Set([
    ...importsOf(before).map(({ name }) => name),
    ...rest.flatMap((node) => namesIn(after, node)),
  ]);
  return namesBound(file, unit, 'current').filter((name) => !known.has(name));
}

/** The names that are new to a file, and that its changed units other than this one mention. */
export function newNamesBeside(
  { sides: [before, after], units }: FileUnits,
  unit: Unit,
): Set<string> {
  const others = units.filter((one) => one !== unit).flatMap(({ current }) => current);
  const names = new Set(others.flatMap((node) => namesIn(after, node)));
  return new Set([...names].filter((name) => !before.text.includes(name)));
}
