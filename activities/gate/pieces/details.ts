// Small changes that could hide beside a fix, in the very function that it fixes.
import { assignmentsIn, callsIn, functionIn, is, quoted, wordsIn } from '../reading/code.js';
import { type Edit, replacing } from '../syntax/edit.js';
import { normalForm } from '../syntax/normal-form.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { inserting } from './edits.js';

export interface Detail {
  /** In the new text. */
  line: number;
  what: string;
  undo: Edit;
}

/**
 * The checks that a function has lost, and its statements in which only a number or an operator
 * changed. A check is not lost if new conditions ask about the same things: `newCode` is all
 * that the change wrote, since a check may have moved.
 */
export function detailsOf(
  sides: [before: ParsedFile, after: ParsedFile],
  oldFunction: SyntaxNode,
  newFunction: SyntaxNode,
  newCode: SyntaxNode[],
): Detail[] {
  const [before, file] = sides;
  const { branch, claim, isCheck, parameters, value, names } = file.language.constructs;
  const formOf = (node: SyntaxNode): string => normalForm(node, file.language);
  const wordsOf = (node: SyntaxNode): unknown[] =>
    wordsIn(file, node).filter((word) => typeof word === 'string');
  const conditionOf = (node: SyntaxNode): SyntaxNode | undefined =>
    isCheck(node) ? node : branch(node)?.condition;

  const oldConditions = new Set(
    oldFunction
      .walk()
      .flatMap((node) => conditionOf(node) ?? [])
      .map(formOf),
  );
  const conditions = newCode.flatMap((code) =>
    code.walk().flatMap((node) => conditionOf(node) ?? []),
  );
  const given = (parameters(oldFunction) ?? []).map(({ name }): unknown => name);

  const locals = assignmentsIn(before, oldFunction).flatMap(({ target }) =>
    is(before, target, 'name') ? target.text : [],
  );

  /** A parameter may have another name where the check has moved to. */
  function tellingWords(check: SyntaxNode): unknown[] {
    const others = wordsOf(check).filter((word) => !given.includes(word));
    return others.length > 0 ? others : wordsOf(check);
  }

  function isLost(check: SyntaxNode): boolean {
    const asked = conditions
      .filter((node) => !oldConditions.has(formOf(node)) || formOf(node) === formOf(check))
      .flatMap(wordsOf);
    return tellingWords(check).some((word) => !asked.includes(word));
  }

  /** What a statement checks, if all that it does is to refuse, or to call something. */
  function checkIn(statement: SyntaxNode): SyntaxNode | undefined {
    if (isCheck(statement)) {
      const name = callsIn(before, statement)[0]?.name ?? '';
      // A call on a local variable is a step of the old algorithm.
      return names.logs.test(name) || locals.includes(name.split('.')[0] ?? '')
        ? undefined
        : statement;
    }
    const { condition, body } = branch(statement) ?? {};
    const last = body?.children.at(-1);
    const leaves = is(file, last, 'raise', 'return', 'jump') || (last && isCheck(last));
    return leaves && statement.children.at(-1) === body ? condition : undefined;
  }

  function operandsOf(node: SyntaxNode, relation: string): SyntaxNode[] {
    const own = claim(node);
    return own.relation === relation
      ? own.operands.flatMap((part) => operandsOf(part, relation))
      : [node];
  }

  function likeness(a: SyntaxNode, b: SyntaxNode): number {
    const [mine, theirs] = [new Set(wordsOf(a)), new Set(wordsOf(b))];
    const shared = [...mine].filter((word) => theirs.has(word)).length;
    return a.type === b.type ? (1 + 2 * shared) / (1 + mine.size + theirs.size) : 0;
  }

  function inBlock(old: SyntaxNode, current: SyntaxNode): Detail[] {
    const [olds = [], news = []] = [old, current].map(({ children }) =>
      children.filter((node) => formOf(node) !== ''),
    );
    const partners = new Map<SyntaxNode, SyntaxNode>();
    const forms: (string | null)[] = news.map(formOf);
    for (const was of olds) {
      const at = forms.indexOf(formOf(was));
      if (!news[at]) continue;
      partners.set(was, news[at]);
      forms[at] = null;
    }
    const taken = new Set(partners.values());
    const pairs = olds
      .filter((was) => !partners.has(was))
      .flatMap((was) =>
        news
          .filter((now) => !taken.has(now))
          .map((now) => ({ was, now, score: likeness(was, now) })),
      );
    for (const { was, now, score } of pairs.sort((a, b) => b.score - a.score)) {
      if (score < (checkIn(was) ? 0.5 : 0.2) || partners.has(was) || taken.has(now)) continue;
      partners.set(was, now);
      taken.add(now);
    }

    return olds.flatMap((was, index) => {
      const now = partners.get(was);
      if (now) return [...retuned(was, now), ...compare(was, now)];
      const check = checkIn(was);
      const above = olds
        .slice(0, index)
        .flatMap((one) => partners.get(one) ?? [])
        .at(-1);
      const neighbour = above ?? news[0];
      if (!check || !neighbour || !isLost(check)) return [];
      const undo = inserting(sides, was, above ? 'after' : 'before', neighbour);
      return [
        { line: above?.endLine ?? neighbour.line, what: `the removal of ${quoted(was)}`, undo },
      ];
    });
  }

  /** The one number, boolean or operator in which a statement's own tokens differ. */
  function retuned(old: SyntaxNode, current: SyntaxNode): Detail[] {
    const leaves = (node: SyntaxNode): SyntaxNode[] =>
      is(file, node, 'block') || file.language.isLayout(node)
        ? []
        : node.tokens.length === 0 || value(node) !== undefined
          ? [node]
          : node.tokens.flatMap(leaves);
    const [olds, news] = [leaves(old), leaves(current)];
    const differing = news.filter((node, index) => formOf(node) !== formOf(olds[index] ?? node));
    const [now] = differing;
    const was = now && olds[news.indexOf(now)];
    if (!now || !was || differing.length > 1 || olds.length !== news.length) return [];
    if ([was, now].some((node) => is(file, node, 'name') || typeof value(node) === 'string'))
      return [];
    return [
      {
        line: now.line,
        what: `${quoted(now)} in place of ${quoted(was)}`,
        undo: replacing(now, was.text),
      },
    ];
  }

  function compare(old: SyntaxNode, current: SyntaxNode): Detail[] {
    if (formOf(old) === formOf(current)) return [];
    if (is(file, old, 'block') && is(file, current, 'block')) return inBlock(old, current);

    const { relation } = claim(old);
    if (relation === 'all' || relation === 'any') {
      const operands = operandsOf(old, relation);
      const absent = operands.filter(
        (operand) => !tellingWords(operand).some((word) => wordsOf(current).includes(word)),
      );
      const joiner = (file.language.constructs.joiners ?? { all: '&&', any: '||' })[relation];
      // If an operand was replaced, or none is left, that is likely the fix itself.
      if (
        operandsOf(current, relation).length >= operands.length ||
        absent.length === operands.length
      )
        return [];
      return absent.filter(isLost).map((operand) => ({
        line: current.line,
        what: `the removal of ${quoted({ text: `${joiner} ${operand.text}` })}`,
        undo: replacing(current, `((${current.text}) ${joiner} (${operand.text}))`),
      }));
    }
    return old.type !== current.type
      ? []
      : old.children.flatMap((was) => {
          const nth = old.children.filter(({ role }) => role === was.role).indexOf(was);
          const now = current.children.filter(({ role }) => role === was.role)[nth];
          return now ? compare(was, now) : [];
        });
  }

  // A function that lost its last decorator is of another type than it was.
  if (oldFunction.type === newFunction.type) return compare(oldFunction, newFunction);
  const inner = (node: SyntaxNode): SyntaxNode => functionIn(file, node) ?? node;
  const decorators = oldFunction.children.filter((node) => isCheck(node) && isLost(node));
  return [
    ...decorators.map((node) => ({
      line: newFunction.line,
      what: `the removal of ${quoted(node)}`,
      undo: inserting(sides, node, 'before', newFunction),
    })),
    ...compare(inner(oldFunction), inner(newFunction)),
  ];
}
