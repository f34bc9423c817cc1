// Witnesses that a wrong result would pass.
import type { Claim } from '../syntax/constructs.js';
import { definitions } from '../syntax/definitions.js';
import { normalForm } from '../syntax/normal-form.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { assignmentsIn, callsIn, is, isLiteral, resultsOf } from './code.js';
import type { Finding } from './findings.js';
import type { WitnessCode } from './witness-code.js';

const ONLY: Partial<Record<Claim['relation'], string>> = {
  exists: 'that a value exists',
  'raises-anything': 'that some error is raised',
  called: 'that a mock was called',
};
/** These are real checks where they are what the old code got wrong. */
const ONLY_UNLESS_FAILED: typeof ONLY = {
  type: 'a type',
  length: 'a length',
  bound: 'a bound',
  differs: 'that a value differs from another',
};
const HELPER =
  /assert|check|verify|expect|compare|snapshot|regression|(^|\.)(tests?|conftest)\.|^(self|this)\.\w+$/i;

/** What the source's function returns, if an expression is a call of one. */
function returnedFor(
  { file, parts }: WitnessCode,
  node: SyntaxNode | undefined,
  source: ParsedFile[],
): SyntaxNode[] {
  const assigned = parts
    .flatMap((part) => assignmentsIn(file, part))
    .find(({ target }) => target.text === node?.text);
  const { call, chain } = file.language.constructs;
  const value = assigned?.value ?? node;
  const name = value && chain(call(value)?.callee ?? value).at(-1);
  if (is(file, value, 'index')) return [];
  return source.flatMap((module) =>
    definitions(module).flatMap(({ name: own, body }) =>
      own === name && body ? resultsOf(module, body) : [],
    ),
  );
}

/** What little an assertion checks; null if it may check a result. */
function weakness(
  witness: WitnessCode,
  { relation, operands }: Claim,
  source: ParsedFile[],
): string | null {
  const { file, failedOnAssertion } = witness;
  if (relation === 'other') return null;
  if (relation === 'all' || relation === 'any') {
    const parts = operands.map((one) =>
      weakness(witness, file.language.constructs.claim(one), source),
    );
    return relation === 'all' && parts.includes(null) ? null : (parts.find(Boolean) ?? null);
  }
  const forms = new Set(operands.map((operand) => normalForm(operand, file.language)));
  if (ONLY[relation]) return ONLY[relation];
  if (operands.every((operand) => isLiteral(file, operand))) return 'what is always true';
  if (
    relation === 'true' &&
    is(file, operands[0], 'list') &&
    operands[0]?.tokens.some(({ type }) => type === ',')
  )
    return 'what is always true';
  const returned = returnedFor(witness, operands.at(-1), source);
  if (relation === 'among' && returned.some(({ children }) => is(file, children[0], 'pair')))
    return 'that a key exists';
  // Two calls that are written alike may well give different results.
  if (failedOnAssertion) return null;
  if (relation === 'equal' && operands.length === 2 && forms.size === 1)
    return 'that a value equals itself';
  if (relation === 'true' && returned.some((result) => is(file, result, 'computed', 'list')))
    return 'that a value is not empty';
  return ONLY_UNLESS_FAILED[relation] ?? null;
}

/** Whether the test calls a helper from elsewhere, which may assert on its behalf. */
function delegates({ file, test, parts }: WitnessCode, source: ParsedFile[]): boolean {
  const { assertion, call, chain, isCheck, parameters } = file.language.constructs;
  const fixtures = (parameters(test.node) ?? []).map(({ name }) => name);
  const known = new Set([file, ...source].flatMap(definitions).map(({ name }) => name));
  const isKnown = (callee: SyntaxNode | undefined): boolean =>
    known.has(chain(callee ?? test.node).at(-1) ?? '');

  return parts
    .flatMap((part) => callsIn(file, part))
    .filter(({ node }) => !assertion(node))
    .some(({ node, name, callee, args }) => {
      // As in `same(total(lines), 5)`.
      const compares =
        args.length > 1 &&
        isCheck(node.parent ?? node) &&
        args.some((arg) => isKnown(call(arg)?.callee));
      const isLocal = definitions(file).some((one) => one.name === callee.text);
      return (
        (compares && !isLocal) ||
        (!isKnown(callee) && (HELPER.test(name) || fixtures.includes(callee.text)))
      );
    });
}

/** Without those whose failure the test itself would catch. */
function assertionsOf({ file, parts }: WitnessCode): Claim[] {
  const { assertion, handler } = file.language.constructs;
  const nodes = parts.flatMap((part) => part.walk());
  const muted = nodes
    .flatMap((node) => handler(node) ?? [])
    .filter(
      ({ catches, body }) =>
        catches !== 'some' &&
        !body?.walk().some((node) => is(file, node, 'raise') || assertion(node)),
    )
    .flatMap(({ guarded }) => guarded.walk());
  return nodes.filter((node) => !muted.includes(node)).flatMap((node) => assertion(node) ?? []);
}

/** One witness that checks a result, or that cannot be read, is enough to find nothing. */
export function weakWitnesses(witnesses: (WitnessCode | null)[], source: ParsedFile[]): Finding[] {
  const found: Finding[] = [];
  for (const witness of witnesses) {
    if (!witness || delegates(witness, source)) return [];
    const checks = new Set(assertionsOf(witness).map((claim) => weakness(witness, claim, source)));
    if (checks.has(null)) return [];

    const { file, test } = witness;
    const only = [...checks].join(', and ') || 'that nothing is raised';
    found.push({ file, node: test.node, why: `${test.name} checks only ${only}` });
  }
  return found;
}
