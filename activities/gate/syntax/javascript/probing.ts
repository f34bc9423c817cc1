// A probe calls a function that is declared at the end of its file. That is hoisted, so it is there in
// a cycle of imports. A function that runs elsewhere as a string finds none, and goes on without.
import { TESTS_PER_LINE } from '../../../../rules/gate/outcomes.js';
import type { Probing, Wrap } from '../probing.js';
import type { SyntaxNode } from '../tree.js';
import { defines } from './definitions.js';
import { importedBy } from './imports.js';
import { matched } from './matchers.js';
import {
  call,
  declared,
  hasToken,
  inner,
  isDeclarationFile,
  isFunction,
  isTypeScript,
} from './nodes.js';
import { isInert } from './spelling.js';
import { isPrologue, isResult, partsOf } from './structure.js';

const LOGICAL = /^(&&|\|\||\?\?)=?$/;

/** After so many hits a probe rests until the next microtask, before which no other test can start. */
const HOT = 1000;

/** jest lets the factory of a mock refer only to names that start so. */
const nameFor = (id: string): string => `mockCih${id.split(':')[0]}`;
const probe = (id: string): string => `typeof ${nameFor(id)}=="function"&&${nameFor(id)}("${id}")`;
const at = (offset: number, text: string): Wrap => ({
  node: { start: offset, end: offset },
  before: text,
  after: '',
});

/**
 * Old syntax, no import, and types that pass a strict check. It takes what it needs as the file loads,
 * before a test mocks that. The log's path is in the text, since a suite's set-up may clear the environment.
 * Past a cap, it names only the first test of each file.
 */
function reporter(id: string, logPath: string, isTyped: boolean): string {
  const name = nameFor(id);
  const any = (variable: string): string =>
    isTyped ? `var ${variable}: any` : `/** @type {any} */ var ${variable}`;
  return `
${any(`${name}State`)};
/** @param {string} id */
function ${name}(id${isTyped ? ': string' : ''}) {
  var state = ${name}State;
  if (!state || !(state.isBusy || state.resting[id])) ${name}Report(id);
}
/** @param {string} id */
function ${name}Report(id${isTyped ? ': string' : ''}) {
  ${any('top')} = globalThis;
  var state = ${name}State;
  try {
    if (!state) {
      state = ${name}State = { isBusy: true, host: top.process, key: top.Symbol.for('cih.caller'), probes: {}, resting: {} };
      var host = state.host, log = top.Symbol.for('cih.log');
      var fs = host.getBuiltinModule ? host.getBuiltinModule('fs') : host.mainModule.require('fs');
      state.write = fs.writeSync;
      state.file = host[log] || (host[log] = fs.openSync(${JSON.stringify(logPath)}, 'a'));
    }
    state.isBusy = true;
    var ask = state.host[state.key] || top[state.key], caller = ask ? ask() : '';
    var seen = state.probes[id] || (state.probes[id] = { last: null, hits: 0, count: 0, callers: {} });
    if (++seen.hits % ${HOT} === 0) {
      top.Promise.resolve().then(function () { state.resting[id] = false; });
      state.resting[id] = true;
    }
    if (seen.last !== caller) {
      seen.last = caller;
      var key = seen.count < ${2 * TESTS_PER_LINE} ? caller : caller.split('","')[0];
      if (!seen.callers[key]) {
        seen.callers[key] = ++seen.count;
        state.write(state.file, id + '\\t' + caller + '\\n');
      }
    }
  } catch (_error) {}
  if (state) state.isBusy = !state.file;
}
`;
}

/** Code before one of these would part it from its overloads, or not be a statement at all. */
function isDeclaration(node: SyntaxNode): boolean {
  if (/^((class|enum)_body|object)$/.test(node.parent?.type ?? '') || isFunction(declared(node)))
    return true;
  return (
    isPrologue(node) ||
    (defines(node)?.body !== undefined && !node.parent?.parent) ||
    (!node.parent?.parent && importedBy(node).length > 0)
  );
}

/** A `catch` has to pass on the errors that it does not want, which is what happened without it. */
function rethrows(node: SyntaxNode): boolean {
  const clause = node.ancestors().find(({ type }) => type === 'catch_clause');
  const error = clause?.field('parameter')?.text;
  return node.type === 'throw_statement' && node.children[0]?.text === error;
}

/** A statement with no semicolon takes in the comment after it. */
function endOfCode(node: SyntaxNode): number {
  const last = node.tokens.findLast(({ type }) => type !== 'comment');
  return last ? endOfCode(last) : node.end;
}

/** Goes after the token before the statement, so that its comments stay with it and its column is the same. */
function before(statement: SyntaxNode, text: string): Wrap {
  const block = statement.parent ?? statement;
  const previous = block.tokens[block.tokens.indexOf(statement) - 1];
  if (previous && previous.type !== 'hash_bang_line') return at(endOfCode(previous), `;${text};`);
  const needsBraces =
    block.parent && !hasToken(block, '{') && !block.parent.type.startsWith('switch_');
  return needsBraces
    ? {
        node: { start: statement.start, end: endOfCode(statement) },
        before: `{${text};`,
        after: '}',
      }
    : at(statement.start, `${text};`);
}

function statement(node: SyntaxNode, id: string): Wrap | 'loaded' {
  if (isResult(node))
    return isFunction(inner(node))
      ? 'loaded'
      : { node, before: `{${probe(id)};return `, after: '}' };
  if (!/^(catch_clause|switch_case|switch_default)$/.test(node.type))
    return isDeclaration(node) || rethrows(node) ? 'loaded' : before(node, probe(id));
  // An empty case must stay so, or it counts as falling through by mistake.
  const clause = node.parent?.children.find((one) => one.start >= node.start && one.field('body'));
  const opening =
    clause?.tokens.find(({ type }) => type === ':') ?? clause?.field('body')?.tokens[0];
  return opening ? at(opening.end, `${probe(id)};`) : 'loaded';
}

/** TypeScript narrows types through a comma, but not through the `&&` or `||` after one. */
function firstOperand(wrapped: SyntaxNode): SyntaxNode {
  const node =
    wrapped.type === 'parenthesized_expression' ? (wrapped.children[0] ?? wrapped) : wrapped;
  const operator = node.field('operator')?.type ?? '';
  const goesOn = operator === '!' || (node.type === 'binary_expression' && LOGICAL.test(operator));
  return (goesOn || node.type === 'parenthesized_expression') && node.children[0]
    ? firstOperand(node.children[0])
    : node;
}

export const probing: Probing = {
  statement,
  isBranch: ({ role, parent }) =>
    parent?.type === 'ternary_expression'
      ? role !== 'condition'
      : role === 'right' && LOGICAL.test(parent?.field('operator')?.type ?? ''),
  branch(node, id) {
    const first = firstOperand(node);
    // A function takes its name and types from what is around it, and `a?.b()` narrows only where it is.
    const narrows =
      isTypeScript(node) &&
      node.parent?.type === 'binary_expression' &&
      call(first)?.callee.text.includes('?.');
    if (isFunction(inner(node)) || narrows) return null;
    // TypeScript takes a bare call after a comma for a possible assertion, whose type it needs first.
    return { node: first, before: `(${probe(id)},(`, after: '))' };
  },
  isAssertion: (node) =>
    partsOf(node).some((part) => {
      const { kind, subject } = matched(part) ?? {};
      // One such as `expect(true).toBe(false)` marks code that must not be reached.
      return (
        kind &&
        kind !== 'fails' &&
        !/^(true|false|\d+)$/.test(subject?.text ?? '') &&
        !/^assert\.ifError/.test(part.text)
      );
    }),
  support(root, _path, id, log) {
    if (isDeclarationFile(root)) return [];
    const first = root.children.find((node) => !isDeclaration(node) && !isInert(node));
    const { end } = root;
    const declarations = reporter(id, log, isTypeScript(root));
    return first
      ? [before(first, probe(id)), at(end, declarations)]
      : [at(end, `${declarations}${probe(id)};\n`)];
  },
  reportsLoading: true,
};
