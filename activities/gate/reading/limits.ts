// Values, boundaries and checks that a refactor alters. A replay would try the input that shows it.
import { isSubsequence, tokensOf } from '../syntax/changes/forms.js';
import type { Value } from '../syntax/constructs.js';
import { definitions } from '../syntax/definitions.js';
import { normalForm } from '../syntax/normal-form.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { movedBoundary } from './boundaries.js';
import { is, isImported, isPlain, lastNameOf, namesIn, partsOf, valuesIn } from './code.js';
import type { ChangedCode, Finding } from './findings.js';

/** The old and the new body of a function. */
type Bodies = [was: SyntaxNode, now: SyntaxNode];

const operatorOf = (node: SyntaxNode) => node.field('left') && node.field('operator')?.type;

function alteredValue(file: ParsedFile, bodies: Bodies, shared: Set<Value>): string | undefined {
  const { constructs, isInert } = file.language;
  const [lost = [], gained = []] = bodies.map((body) =>
    body
      .walk((node) => !isInert(node) && node.role !== 'key' && !constructs.imports(node)[0])
      .flatMap((node) => constructs.value(node) ?? [])
      .filter((value) => !isPlain(value) && !shared.has(value)),
  );
  for (const value of gained) {
    // Text that is only split or joined anew is the same.
    const other = lost.find(
      (one) =>
        typeof one === typeof value &&
        !(typeof one === 'string' && (one.includes(`${value}`) || `${value}`.includes(one))),
    );
    if (other) return `has ${JSON.stringify(value)} in place of ${JSON.stringify(other)}`;
  }
  const limit = gained.find((value) => typeof value === 'number' && value > 2);
  return limit ? `has the new number ${limit}` : undefined;
}

/** An edit that only swaps an operator, or only takes out a branch, an operand or a call. */
function smallEdit(file: ParsedFile, bodies: Bodies): string | undefined {
  const { branch, call, value } = file.language.constructs;
  const [old = [], now = []] = bodies.map((body) => tokensOf(normalForm(body, file.language)));
  const [had = [], has = []] = bodies.map((body) =>
    partsOf(file, body)
      .filter((node) => branch(node) || call(node) || operatorOf(node))
      // As in `a ? true : false`, which adds nothing to `a`.
      .filter(({ children }) => !children.some((child) => typeof value(child) === 'boolean')),
  );
  const [swapped, more] = old.length === now.length ? old.filter((one, at) => one !== now[at]) : [];
  // `===` for `==` is a matter of style, except against a null.
  const isStricter =
    now.join().replace(/([!=]=)=/g, '$1') === old.join().replace(/([!=]=)=/g, '$1');
  const matters = ({ children }: SyntaxNode): boolean =>
    !isStricter || children.some((side) => value(side) === null);
  if (swapped && !more && had.some((node) => operatorOf(node) === swapped && matters(node)))
    return `has another operator in place of \`${swapped}\``;
  if (has.length < had.length && isSubsequence(now, old))
    return 'only loses a branch, an operand or a call';
  return undefined;
}

/** A field that no edited code names any more, and that no other takes the place of. */
function unreadField(file: ParsedFile, bodies: Bodies, named: Set<string>): string | undefined {
  const { call, names } = file.language.constructs;
  const [old = [], now = []] = bodies.map((body) =>
    partsOf(file, body)
      .filter((node) => is(file, node, 'member') && !is(file, node.parent, 'member'))
      .filter((node) => call(node.parent ?? node)?.callee !== node && !isImported(file, node))
      .map((node) => lastNameOf(file, node)),
  );
  const lost = old.find(
    (name) => !named.has(name) && !names.length?.test(name) && /^[a-zA-Z]/.test(name),
  );
  return lost && now.every((name) => old.includes(name))
    ? `no longer reads \`${lost}\``
    : undefined;
}

export function movedLimits(source: ChangedCode[]): Finding[] {
  const [oldValues, newValues] = (['before', 'after'] as const).map(
    (side) =>
      new Set(source.flatMap(({ [side]: file }) => (file ? valuesIn(file, file.root) : []))),
  );
  const shared = new Set([...(oldValues ?? [])].filter((value) => newValues?.has(value)));
  const named = new Set(
    source.flatMap(({ before, after }) =>
      (after ? definitions(after) : [])
        .filter(({ kind, node }) => kind !== 'class' && !before?.text.includes(node.text))
        .flatMap(({ node }) => (after ? namesIn(after, node) : [])),
    ),
  );

  return source.flatMap(({ before, after: file }) => {
    if (!before || !file) return [];
    const current = definitions(file);
    return definitions(before).flatMap(({ kind, qualifiedName, body: was }) => {
      const now = current.find((one) => one.qualifiedName === qualifiedName)?.body;
      if (kind === 'class' || !was || !now || was.text === now.text) return [];
      const bodies: Bodies = [was, now];
      const what =
        movedBoundary(file, bodies) ??
        alteredValue(file, bodies, shared) ??
        unreadField(file, bodies, named) ??
        smallEdit(file, bodies);
      return what ? { file, node: now, why: `${qualifiedName} ${what}` } : [];
    });
  });
}
