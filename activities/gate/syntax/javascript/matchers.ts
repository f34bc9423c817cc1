// One form for the assertions of `expect`, chai, `assert`, ava, tap and supertest.
import type { SyntaxNode } from '../tree.js';
import { cached, call, chain, inner, keyOf, linkBefore } from './nodes.js';

const KINDS = {
  same: /^(toBe|is|strictEqual|equals?|eq|)$/,
  strict: /^(toStrictEqual|deepStrictEqual|eql|strictSame)$/,
  loose: /^(toEqual|deepEqual|same|toMatchInlineSnapshot)$/,
  true: /^(toBeTruthy|ok|isOk|truthy|assert|true|isTrue)$/,
  exists: /^(toBeDefined|exists?|isDefined|isNotNull)$/,
  absent: /^(toBeUndefined|toBeNull|toBeFalsy|toBeNaN|undefined|null)$/,
  property: /^(toHaveProperty|property)$/,
  type: /^(toBeInstanceOf|toBeTypeOf|instance[oO]f|typeOf|an?|is(Function|Array|Object|String|Number))$/,
  length: /^(toHaveLength|length|lengthOf)$/,
  bound: /^(toBe(Greater|Less)Than\w*|above|below|least|most|(greater|less)Than|isAbove|isBelow)$/,
  throws: /^(toThrow|toThrowError|throws?|throwsAsync|rejects?|rejected)$/,
  called: /^(toHaveBeenCalled(Once)?|toBeCalled|called|calledOnce)$/,
  fails: /^(fail|unreachable)$/,
  nothing: /^(pass|plan|assertions|hasAssertions)$/,
};
/** The methods of a test's context in ava and tap, and the functions that are taken out of `assert`. */
const FUNCTION =
  /^(not|is|true|false|truthy|falsy|ok|notOk|like|pass|plan|fail|regex|snapshot|ifError|(not|doesNot)?([sS]trict|[dD]eep)*([eE]quals?|[sS]ame|[mM]atch|[tT]hrows?(Async)?|[rR]ejects?|Regex))$/;

export interface Matched {
  kind: keyof typeof KINDS | 'response' | 'other';
  /** The names after the subject, such as `resolves.toMatch`. */
  words: string[];
  isNegated: boolean;
  subject?: SyntaxNode;
  args: SyntaxNode[];
}

function linksOf(node?: SyntaxNode): SyntaxNode[] {
  return node ? [node, ...linksOf(linkBefore(node))] : [];
}

function kindOf(name: string): Matched['kind'] {
  return (
    (Object.keys(KINDS) as (keyof typeof KINDS)[]).find((kind) => KINDS[kind].test(name)) ?? 'other'
  );
}

/** The standard matchers that a file gives a meaning of its own. */
const redefinedIn = cached((root) =>
  root
    .all('call_expression')
    .flatMap((node) => (call(node)?.callee.text === 'expect.extend' && call(node)?.args) || [])
    .flatMap(({ children }) => children.map(keyOf))
    .filter((name) => kindOf(name) !== 'other'),
);

/** `expect(a).not.toBe(b)` and `a.should.equal(b)`. */
function ofChain(node: SyntaxNode): Matched | null {
  const start = linksOf(node)
    .slice(1)
    .find((link) =>
      call(link)
        ? /^(\w+\.)?expect(\.soft|\.poll|TypeOf)?$/.test(call(link)?.callee.text ?? '')
        : link.field('property')?.text === 'should',
    );
  if (!start) return null;
  const words = chain(node).slice(chain(start).length);
  const last = words.at(-1) ?? '?';
  const checksNothing =
    start.text.startsWith('expectTypeOf') ||
    redefinedIn(node.root).includes(last) ||
    // chai has matchers that are properties, and jest has none.
    (!call(node) && /^to[A-Z]/.test(last));
  const kind = checksNothing ? 'nothing' : kindOf(last);
  return {
    kind: kind === 'same' && words.includes('deep') ? 'strict' : kind,
    words,
    isNegated: words.includes('not'),
    subject: call(start)?.args[0] ?? start.field('object'),
    args: call(node)?.args ?? [],
  };
}

/** `assert.notEqual(a, b)`, `t.is(a, b)`, and a helper that is named as one that asserts. */
function ofFunction(node: SyntaxNode, [subject, ...args]: SyntaxNode[]): Matched | null {
  const names = chain(node);
  const [first = '', last = ''] = [names[0], names.at(-1)];
  const isTaken = () => names.length === 1 && /\bassert(\/strict)?['"]/.test(node.root.text);
  const isKnown =
    names.slice(-3).includes('assert') ||
    /^(should\.|expect\.(fail|unreachable|assertions|hasAssertions)$|(assert|expect)[A-Z]\w*$)/.test(
      names.join('.'),
    ) ||
    (FUNCTION.test(last) && (isTaken() || (first === 't' && names.length === 2)));
  if (!isKnown || node.type === 'new_expression') return null;

  const plain = last.replace(/^(not|doesNot)/, '').replace(/^./, (letter) => letter.toLowerCase());
  const isLoose = plain === 'equal' && first === 'assert' && !/assert\/strict/.test(node.root.text);
  const isNegated = plain !== last || names.includes('not');
  return { kind: isLoose ? 'loose' : kindOf(plain), words: [last], isNegated, subject, args };
}

export const matched = cached((node): Matched | null => {
  const { callee, args = [] } = call(node) ?? {};
  if (!callee && node.type !== 'member_expression') return null;
  const request = callee?.field('property')?.text === 'expect' ? callee.field('object') : undefined;
  if (request && (call(inner(request)) || args[0]?.type === 'number' || args.length > 1))
    return { kind: 'response', words: [], isNegated: false, subject: request, args };
  if (node.role === 'object' || node.role === 'function') return null;
  if (callee?.text === 'expect' && node.parent?.type === 'expression_statement')
    return { kind: 'nothing', words: [], isNegated: false, args: [] };
  return ofChain(node) ?? (callee ? ofFunction(node, args) : null);
});
