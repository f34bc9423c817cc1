// Divides the two sides of a file into functions, constants and other statements, and pairs them.

import { difference } from '../syntax/changes/compare.js';
import { type Edit, replacing } from '../syntax/edit.js';
import { normalForm } from '../syntax/normal-form.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { inserting, removing } from './edits.js';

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

const scopeOf = (receiver?: SyntaxNode): string => (receiver ? `${receiver.text}.` : '');

function unitsUnder(
  sides: Sides,
  oldParent: SyntaxNode,
  parent: SyntaxNode,
  scope: string,
): Unit[] {
  const { language } = sides[1];
  const formOf = (node: SyntaxNode): string => normalForm(node, language);
  const contentsOf = (node?: SyntaxNode) => node && language.structure.contentsOf?.(node);
  const keyOf = (node: SyntaxNode): string => {
    const { name, receiver } = language.defines(node) ?? {};
    if (name !== undefined) return scopeOf(receiver) + name;
    const contents = contentsOf(node);
    return ` ${normalForm(node, language, (part) => (part === contents ? '' : undefined))}`;
  };
  const [olds = [], news = []] = [oldParent, parent].map(({ children }) =>
    children.flatMap((node) => language.groups?.members(node) ?? node),
  );
  const [oldKeys, keys] = [olds.map(keyOf), news.map(keyOf)];
  const groupOf = (node: SyntaxNode) =>
    node.parent === parent ? undefined : (node.parent ?? undefined);
  const textAt = (old: SyntaxNode, place?: SyntaxNode): string | null =>
    language.groups ? language.groups.textIn(old, place && groupOf(place)) : old.text;

  /** Goes after the nearest statement above it that is still there. */
  function restore(node: SyntaxNode): Edit[] {
    const above = oldKeys.slice(0, olds.indexOf(node));
    const kept = above.findLast((key) => key !== ' ' && keys.includes(key));
    const neighbour = news[kept ? keys.indexOf(kept) : 0];
    const start = parent.parent ? (parent.tokens[0]?.end ?? 0) : 0;
    if (!neighbour) return [{ start, end: start, text: `${node.text}\n` }];
    const text = textAt(node, neighbour);
    const place = (text === null && groupOf(neighbour)) || neighbour;
    return [inserting(sides, node, kept ? 'after' : 'before', place, text ?? textAt(node) ?? '')];
  }

  function unit(kind: Unit['kind'], name: string, old: SyntaxNode[], current: SyntaxNode[]): Unit {
    const undo = [
      ...current.map((node, index) =>
        old[index] ? replacing(node, textAt(old[index], node) ?? '') : removing(node),
      ),
      ...old.slice(current.length).flatMap(restore),
    ];
    const [node = parent] = [...current, ...old];
    return {
      kind,
      name,
      scope: scope + scopeOf(language.defines(node)?.receiver),
      old,
      current,
      undo,
    };
  }

  function classUnits(name: string, was?: SyntaxNode, now?: SyntaxNode): Unit[] {
    const [oldBody, body] = [was, now].map((node) => node && language.defines(node)?.body);
    if (!was || !now || !body || !oldBody)
      return [unit('class', name, was ? [was] : [], now ? [now] : [])];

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
    return [
      { kind: 'class', name, scope, old: header(was), current: header(now), undo },
      ...members,
    ];
  }

  const units = [...new Set([...keys, ...oldKeys])].flatMap((key): Unit[] => {
    const old = olds.filter((_, index) => oldKeys[index] === key);
    const current = news.filter((_, index) => keys[index] === key);
    const [was, now] = [old[0], current[0]];
    const node = now ?? was;
    if (
      !node ||
      key === ' ' ||
      old.map(({ text }) => text).join() === current.map(({ text }) => text).join()
    )
      return [];
    if (old.map(formOf).join() === current.map(formOf).join()) return [];

    const defined = language.defines(node);
    const [oldContents, contents] = [contentsOf(was), contentsOf(now)];
    if (oldContents && contents && old.length + current.length === 2)
      return unitsUnder(sides, oldContents, contents, scope);
    if (!defined) {
      const isOutside = ({ type }: SyntaxNode) =>
        !language.constructs.types.function.includes(type);
      const isImport = node
        .walk(isOutside)
        .some((part) => language.constructs.imports(part).length > 0);
      return [unit(isImport ? 'import' : 'statements', '', old, current)];
    }
    const { kind, name } = defined;
    if (kind !== 'class' || !was || !now) return [unit(kind, name, old, current)];

    // A type may have several blocks, as in Rust. Those that stay alike are no part of the change.
    const [gone, fresh] = difference(old, current, formOf);
    const pairs = Array.from({ length: Math.max(gone.length, fresh.length) }, (_, at) => at);
    return pairs.flatMap((at) => classUnits(name, gone[at], fresh[at]));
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
