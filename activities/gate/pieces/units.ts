// Divides the two sides of a file into functions, constants and other statements, and pairs them.

import { type Edit, replacing } from '../syntax/edit.js';
import { normalForm } from '../syntax/normal-form.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { inserting } from './edits.js';

/** Something that differs between the two sides. */
export interface Unit {
  kind: 'function' | 'class' | 'constant' | 'import' | 'statements';
  /** Empty for imports and other statements. */
  name: string;
  /** The classes around it, each followed by a dot. */
  scope: string;
  /** Several if a name is defined more than once; none on the side that lacks it. */
  old: SyntaxNode[];
  current: SyntaxNode[];
  undo: Edit[];
}

type Sides = [before: ParsedFile, after: ParsedFile];

function unitsUnder(
  sides: Sides,
  oldParent: SyntaxNode,
  parent: SyntaxNode,
  scope: string,
): Unit[] {
  const { language } = sides[1];
  const formOf = (node: SyntaxNode): string => normalForm(node, language);
  const keyOf = (node: SyntaxNode): string => language.defines(node)?.name ?? ` ${formOf(node)}`;
  const [oldKeys, keys] = [oldParent.children.map(keyOf), parent.children.map(keyOf)];

  /** Goes after the nearest statement above it that is still there. */
  function restore(node: SyntaxNode): Edit[] {
    const above = oldKeys.slice(0, oldParent.children.indexOf(node));
    const kept = above.findLast((key) => key !== ' ' && keys.includes(key));
    const neighbour = parent.children[kept ? keys.indexOf(kept) : 0];
    if (!neighbour) return [{ start: 0, end: 0, text: `${node.text}\n` }];
    return [inserting(sides, node, kept ? 'after' : 'before', neighbour)];
  }

  function unit(kind: Unit['kind'], name: string, old: SyntaxNode[], current: SyntaxNode[]): Unit {
    const undo = [
      ...current.map((node, index) => replacing(node, old[index]?.text ?? '')),
      ...old.slice(current.length).flatMap(restore),
    ];
    return { kind, name, scope, old, current, undo };
  }

  const units = [...new Set([...keys, ...oldKeys])].flatMap((key): Unit[] => {
    const old = oldParent.children.filter((_, index) => oldKeys[index] === key);
    const current = parent.children.filter((_, index) => keys[index] === key);
    const [was, now] = [old[0], current[0]];
    const node = now ?? was;
    if (
      !node ||
      key === ' ' ||
      old.map(({ text }) => text).join() === current.map(({ text }) => text).join()
    )
      return [];
    if (old.map(formOf).join() === current.map(formOf).join()) return [];

    const [defined, oldBody] = [language.defines(node), was && language.defines(was)?.body];
    if (!defined) {
      const isImport = node.walk().some((part) => language.constructs.imports(part).length > 0);
      return [unit(isImport ? 'import' : 'statements', '', old, current)];
    }
    const { kind, name, body } = defined;
    if (kind !== 'class' || !was || !now || !body || !oldBody)
      return [unit(kind, name, old, current)];

    const members = unitsUnder(sides, oldBody, body, `${scope}${name}.`);
    const headerOf = (one: SyntaxNode): string =>
      normalForm(one, language, (part) => (part === body || part === oldBody ? '' : undefined));
    if (headerOf(was) === headerOf(now)) return members;
    const undo = [
      { start: now.start, end: body.start, text: sides[0].text.slice(was.start, oldBody.start) },
    ];
    const header = (one: SyntaxNode): SyntaxNode[] =>
      one
        .walk((part) => part !== body && part !== oldBody)
        .filter(({ children }) => children.length === 0);
    return [{ kind, name, scope, old: header(was), current: header(now), undo }, ...members];
  });

  // Statements with no name cannot be paired, so those of one scope go together.
  const loose = units.filter((one) => one.kind === 'statements' && one.scope === scope);
  if (loose.length === 0) return units;
  const together = unit(
    'statements',
    '',
    loose.flatMap(({ old }) => old),
    loose.flatMap(({ current }) => current),
  );
  return [...units.filter((one) => !loose.includes(one)), together];
}

export function changedUnits(before: ParsedFile, after: ParsedFile): Unit[] {
  return unitsUnder([before, after], before.root, after.root, '');
}
