// Witnesses that a wrong result would pass.
import type { Claim } from '../syntax/constructs.js';
import { definitions } from '../syntax/definitions.js';
import { normalForm } from '../syntax/normal-form.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { assignedTo, callsIn, is, isLiteral, lastNameOf, resultsOf, wordsIn } from './code.js';
import type { Finding } from './findings.js';
import type { WitnessCode } from './witness-code.js';

const ONLY: Partial<Record<Claim['relation'], string>> = {
  exists: 'that a value exists',
  'raises-anything': 'that some error is raised',
  'raises-nothing': 'that nothing is raised',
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
  /assert|check|verify|expect(?!\.)|compare|snapshot|regression|(^|\.)(tests?|conftest)\.|^(self|this)\.\w+$/i;

/** What the source's function returns, if an expression is a call of one. */
function returnedFor(
  file: ParsedFile,
  node: SyntaxNode | undefined,
  source: ParsedFile[],
): SyntaxNode[] {
  if (!node || is(file, node, 'index')) return [];
  const name = lastNameOf(file, node);
  return source.flatMap((module) =>
    definitions(module).flatMap(({ name: own, body }) =>
      own === name && body ? resultsOf(module, body) : [],
    ),
  );
}

/** Whether an expression takes a length that the source computes, and not that of a result. */
function isOwnLength(
  { file, parts }: WitnessCode,
  node: SyntaxNode,
  source: ParsedFile[],
): boolean {
  const { call, names } = file.language.constructs;
  const [measured] = call(node)?.args ?? [];
  if (!measured || !source.flatMap(definitions).some(({ name }) => names.length?.test(name)))
    return false;
  return !assignedTo(file, parts, measured)
    .walk()
    .some((part) => returnedFor(file, part, source)[0]);
}

/** Whether an expression looks like a yes or a no. */
function isYesOrNo(file: ParsedFile, node: SyntaxNode): boolean {
  const { claim, value, names } = file.language.constructs;
  return (
    !['true', 'length'].includes(claim(node).relation) ||
    typeof value(node) === 'boolean' ||
    names.predicate.test(lastNameOf(file, node))
  );
}

/** What little an assertion checks; null if it may check a result. */
function weakness(
  witness: WitnessCode,
  { relation, operands }: Claim,
  source: ParsedFile[],
): string | null {
  const { file, failedOnAssertion } = witness;
  const { call, claim, names } = file.language.constructs;
  if (relation === 'other') return null;
  if (relation === 'all' || relation === 'any') {
    const parts = operands.map((one) => weakness(witness, claim(one), source));
    return relation === 'all' && parts.includes(null) ? null : (parts.find(Boolean) ?? null);
  }
  if (ONLY[relation]) return ONLY[relation];
  // To compare objects, as in `Version("1") < Version("2")`, runs the code of their class.
  const comparesObjects = operands.length > 1 && operands.some((one) => callsIn(file, one)[0]);
  if (!comparesObjects && operands.every((operand) => isLiteral(file, operand)))
    return 'what is always true';
  if (
    relation === 'true' &&
    is(file, operands[0], 'list') &&
    operands[0]?.tokens.some(({ type }) => type === ',')
  )
    return 'what is always true';
  const values = operands.map((operand) => assignedTo(file, witness.parts, operand));
  const returned = returnedFor(file, values.at(-1), source);
  if (relation === 'among' && returned.some(({ children }) => is(file, children[0], 'pair')))
    return 'that a key exists';
  const holdsResult = (one: SyntaxNode): boolean =>
    Boolean(names.success?.test(lastNameOf(file, one))) && wordsIn(file, one).length > 1;
  if (relation === 'type' && returned.some(holdsResult)) return 'that a call succeeds';
  // Two calls that are written alike may well give different results.
  if (failedOnAssertion) return null;
  if (relation === 'length' && operands.some((one) => isOwnLength(witness, one, source)))
    return null;
  // A variable may keep an object's earlier state, so only a call with arguments stands for it.
  const [left, right] = values.map((value, at) =>
    normalForm(
      (call(value)?.args.length && returned[0] ? value : operands[at]) ?? value,
      file.language,
    ),
  );
  if (relation === 'equal' && left === right) return 'that a value equals itself';
  if (
    relation === 'true' &&
    returned[0] &&
    ![...values, ...returned].some((one) => isYesOrNo(file, one))
  )
    return 'that a value is not empty';
  return ONLY_UNLESS_FAILED[relation] ?? null;
}

/** Whether the test calls a helper from elsewhere, which may assert on its behalf. */
function delegates({ file, test, parts }: WitnessCode, source: ParsedFile[]): boolean {
  const { assertion, call, isCheck, parameters } = file.language.constructs;
  const fixtures = (parameters(test.node) ?? []).map(({ name }) => name);
  const known = new Set([file, ...source].flatMap(definitions).map(({ name }) => name));
  const isKnown = (node: SyntaxNode): boolean => known.has(lastNameOf(file, node));
  /** As `expect(a)` does. */
  const startsAssertion = (node: SyntaxNode): boolean =>
    [node, ...node.ancestors()].some((one) => one.start === node.start && assertion(one));

  return parts
    .flatMap((part) => callsIn(file, part))
    .filter(({ node }) => node.start !== test.node.start && !startsAssertion(node))
    .some(({ node, name, callee, args }) => {
      // As in `same(total(lines), 5)`.
      const compares =
        args.length > 1 &&
        isCheck(node.parent ?? node) &&
        args.some((arg) => call(arg) && isKnown(arg));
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
