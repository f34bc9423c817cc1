// Signs that an edit is meant to change behaviour. A refactor says the same thing in another way, so it
// takes something out and puts something in, and keeps the values.
import type { ChangeAnalysis } from '../../../../rules/gate/analysis.js';
import { type Comparison, difference, type Unit } from './compare.js';
import { headerOf, isSubsequence, tokensOf } from './forms.js';
import { idOf, lineage, type Statement } from './module.js';

const VALUE = /^(b?"|\.?\d|(true|false|none|null|nil)$)/i;
const OPERATOR = /^([^\w$?/]+|\/+=?|and|or|not|in|is|break|continue)$/;
const VERSION = /^_*version(_info|_tuple)?_*$/i;

type Signs = ChangeAnalysis['signs'];

export function signsOfNewBehaviour({ units, moves, spelling }: Comparison): Signs {
  const unpaired = new Set([...moves.fresh, ...moves.gone].map(({ id }) => id));
  const raw = (one: Statement): string[] => tokensOf(headerOf(one, spelling(one.module)));
  const tokens = (statements: Statement[]): string[] => statements.flatMap(raw);
  const isBesideThePoint = (one: Statement): boolean =>
    VERSION.test(one.definition?.name ?? '') ||
    raw(one).some((token) => one.module.language.structure.typing.test(token));
  /** A whole new or removed definition acts only through the code that uses it. */
  const isWhole = (one: Statement): boolean =>
    lineage(one).some(
      ({ module, definition }) => definition && unpaired.has(idOf(module, definition)),
    );

  const inSource = units
    .filter(({ before, after }) => ![...before, ...after].some(({ module }) => module.isTest))
    .map((unit): Unit => {
      const [deleted = [], added = []] = [unit.deleted, unit.added].map((side) =>
        side.filter((one) => !isBesideThePoint(one)),
      );
      return { ...unit, deleted, added };
    });
  const valuesIn = (side: 'before' | 'after'): Set<string> =>
    new Set(inSource.flatMap((unit) => tokens(unit[side])));
  const [oldValues, newValues] = [valuesIn('before'), valuesIn('after')];

  const signs: Signs = { strong: [], weak: [] };
  for (const unit of inSource) {
    const [deleted = [], added = []] = [unit.deleted, unit.added].map((side) =>
      side.filter((one) => !isWhole(one)),
    );
    const [was, is] = [tokens(deleted), tokens(added)];
    const [first] = [...added, ...unit.after];
    if (!first || was.length + is.length === 0) continue;

    const place = `${first.module.path}:${first.line}`;
    const [out, into] = difference(was, is, String);
    const swaps =
      was.length === is.length
        ? was.flatMap((old, at) => (old === is[at] ? [] : [[old, is[at] ?? '']]))
        : [];
    const isPlain = (token: string): boolean => VALUE.test(token) || OPERATOR.test(token);
    const isSwap =
      swaps.length > 0 && swaps.length <= Math.max(out.length, 2) && swaps.flat().every(isPlain);
    const values = [
      ...into.filter((one) => !oldValues.has(one)),
      ...out.filter((one) => !newValues.has(one)),
    ].filter((one) => VALUE.test(one));

    if (out.length === 0 && into.length > 0)
      signs.strong.push(`${place} only adds to what the code did`);
    else if (isSwap)
      signs.strong.push(`${place} has ${swaps[0]?.[1]} in place of ${swaps[0]?.[0]}`);
    else if (values.length > 0) signs.weak.push(`${place} gains or loses the value ${values[0]}`);
    else if (isSubsequence(is, was)) signs.weak.push(`${place} only drops or regroups code`);
    else if (was.length === is.length) signs.weak.push(`${place} only swaps names or their order`);
  }
  return signs;
}
