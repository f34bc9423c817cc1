// Signs that an edit is meant to change behaviour. A refactor says the same thing in another way, so it
// takes something out and puts something in, and keeps the values.
import { type ChangeAnalysis, unmatchedItems } from '../../../../rules/gate/analysis.js';
import { groupBy } from '../../../../rules/group-by.js';
import { clip } from '../../../../rules/text.js';
import { type Comparison, difference, edited } from './compare.js';
import { isSubsequence } from './forms.js';
import { headerPartsOf, idOf, lastName, lineage, type Statement } from './module.js';

const VALUE = /^(b?"|\.?\d|(true|false|none|null|nil|undefined)$)/i;
const OPERATOR = /^([^\w$?/]+|\/+=?|\?\?=?|and|or|not|in|is|break|continue)$/;
const VERSION = /^_*version(_info|_tuple)?_*$/i;

type Signs = ChangeAnalysis['signs'];
type Sign = [strength: keyof Signs, what: string];

const short = (token: string): string => clip(token, 60);

/** `isShared` tells the tokens that both versions of the change have somewhere. */
function signOf(was: string[], is: string[], isShared: (token: string) => boolean): Sign | null {
  const [out, into] = difference(was, is, String);
  if (out.length === 0 && into.length > 0) return ['strong', 'only adds to what the code did'];

  const isAligned = was.length === is.length;
  const swaps = isAligned
    ? was.flatMap((old, at) => (old === is[at] ? [] : [[is[at] ?? '', old]]))
    : [];
  if (swaps[0] && swaps.flat().every((token) => VALUE.test(token) || OPERATOR.test(token)))
    return ['strong', `has ${swaps[0].map(short).join(' in place of ')}`];

  const value = [...into, ...out].find((token) => VALUE.test(token) && !isShared(token));
  if (value) return ['weak', `gains or loses the value ${short(value)}`];
  if (isSubsequence(is, was)) return ['weak', 'only drops or regroups code'];
  return isAligned ? ['weak', 'only swaps names or their order'] : null;
}

/** A public name that leaves the exports is flagged with the interface. */
function describesPackage({ module, node, definition }: Statement): boolean {
  return (
    VERSION.test(definition?.name ?? '') || Boolean(module.language.structure.listsExports?.(node))
  );
}

/**
 * Edits to what runs as a module loads. Every test executes those, so their coverage says nothing of
 * whether a test would notice.
 */
export function editsAtLoad({ units, tokens }: Comparison): string[] {
  const inSource = units.filter(({ before }) => before[0] && !before[0].module.isTest);
  const valuesOf = (all: Statement[]): string[] =>
    all.flatMap(tokens).filter((token) => VALUE.test(token));
  const [out, into] = [
    valuesOf(units.flatMap(({ deleted }) => deleted)),
    valuesOf(units.flatMap(({ added }) => added)),
  ];
  const [lost, gained] = [unmatchedItems(out, into), unmatchedItems(into, out)];

  return inSource.flatMap((unit) => {
    const [deleted, added] = edited(unit);
    return unit.added.flatMap((one) => {
      const { name, kind, owner } = one.definition ?? {};
      const place = `${one.module.path}:${one.line}`;
      if (!added.includes(one)) return `${place} uses a name that now stands for something else`;
      const old = deleted.find(({ definition }) => name && definition?.name === name);
      if (!old || describesPackage(one)) return [];
      if (unit.reordered.includes(one)) return owner ? `${place} reorders ${name}` : [];
      const [was, is] = [valuesOf([old]), valuesOf([one])];
      const differs =
        unmatchedItems(was, is).some((value) => lost.includes(value)) ||
        (kind === 'constant' && unmatchedItems(is, was).some((value) => gained.includes(value)));
      return differs ? `${place} alters a value of ${name}` : [];
    });
  });
}

function catchesErrors(statement: Statement): boolean {
  return headerPartsOf(statement).some(statement.module.language.constructs.handler);
}

export function signsOfNewBehaviour({ units, moves, newImports, tokens }: Comparison): Signs {
  const usesTyping = (one: Statement): boolean =>
    tokens(one).some((token) => one.module.language.structure.typing?.test(token));
  const unpaired = new Set([...moves.fresh, ...moves.gone].map(({ id }) => id));
  /** A whole definition acts through the code that uses it, and an overload only gives types. */
  const counts = (one: Statement): boolean =>
    !describesPackage(one) &&
    !(
      one.definition?.body &&
      usesTyping(one) &&
      !one.module.statements.some(({ parent }) => parent === one)
    ) &&
    !lineage(one).some(
      ({ module, definition }) => definition && unpaired.has(idOf(module, definition)),
    );

  const inSource = units.filter(({ before, after }) => !(before[0] ?? after[0])?.module.isTest);
  const old = new Set(inSource.flatMap(({ before }) => before.flatMap(tokens)));
  const now = new Set(inSource.flatMap(({ after }) => after.flatMap(tokens)));
  const signs: Signs = { strong: [], weak: [] };
  // A handler that only moves, or is merged with another, is still on both sides.
  const catchOnBothSides =
    inSource.some(({ deleted }) => deleted.some(catchesErrors)) &&
    inSource.some(({ added }) => added.some(catchesErrors));

  for (const unit of inSource) {
    const [deleted, added] = [unit.deleted.filter(counts), unit.added.filter(counts)];
    const first = added[0] ?? unit.after[0];
    if (!first || deleted.length + added.length === 0) continue;
    const altersCatching =
      !catchOnBothSides && unit.before.some(catchesErrors) !== unit.after.some(catchesErrors);
    const sign: Sign | null = altersCatching
      ? ['strong', 'starts or stops catching errors']
      : signOf(
          deleted.flatMap(tokens),
          added.flatMap(tokens),
          (token) => old.has(token) && now.has(token),
        );
    const isForTypes = [...deleted, ...added].some(usesTyping);
    if (sign)
      signs[isForTypes ? 'weak' : sign[0]].push(`${first.module.path}:${first.line} ${sign[1]}`);
  }

  const uses = inSource
    .flatMap(({ added }) => added)
    .flatMap((one) => tokens(one).map((token) => ({ name: lastName(token), node: one.node })));
  const users = groupBy(uses, ({ name }) => name);
  // What no edited code uses is a feature, or overrides something.
  for (const { id, name, kind, owner, module, node } of moves.fresh) {
    const isAlone = owner ? !unpaired.has(idOf(module, owner)) : kind === 'function';
    if (module.isTest || !isAlone) continue;
    if (users.get(name)?.some((user) => user.node !== node)) continue;
    signs[kind === 'constant' ? 'weak' : 'strong'].push(
      `${module.path}:${node.line} adds ${lastName(id)}, which no edited code uses`,
    );
  }
  for (const { module, node, line } of newImports.filter(({ module }) => !module.isTest)) {
    const words = new Set(module.text.replace(node.text, '').split(/\W+/));
    const isUnused = module.imports.some(
      ({ statement, name }) => statement === node && !words.has(name),
    );
    if (isUnused) signs.weak.push(`${module.path}:${line} imports what it does not use`);
  }
  return signs;
}
