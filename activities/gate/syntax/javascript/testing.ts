// How tests are laid out, and how code can reach them.
import { isTitle } from '../../../../rules/gate/title-names.js';
import type { Testing } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { claims } from './assertions.js';
import { defines, holdsDefinitions } from './definitions.js';
import { importedBy } from './imports.js';
import { matched } from './matchers.js';
import { call, chain, expressionOf, inner, isFunction } from './nodes.js';
import { hasEffect, partsOf } from './structure.js';
import { testIn } from './titles.js';

const FRAMEWORK = /^(vitest|@vitest\/|@jest\/|jest\b|mocha|ava$|ava\.|test$|test\.|chai|sinon)/;
/** These run each file in a process or a context of its own. */
const ISOLATES = /^(vitest|@jest\/globals|ava|test)(\.|$)/;
const GLOBAL =
  /^(globalThis|global|window|process|require|Date|Math|JSON|Object|Array|String|Promise|console)$/;
const MEASURING =
  /^((globalThis|global|window)\.)?(Date(\.now)?|performance(\.now)?|process\.(hrtime|exit)|(assert|expect|it|test|describe)(\.\w+)?)$/;
const SIGNS = [
  /\bVITEST|__vitest|meta\W+vitest|\bJEST_|__jest|NODE_TEST_CONTEXT|\b(AVA|MOCHA)_|\bCIH_|cih\.(caller|log)|mockCih/,
  /\b(NODE_ENV|MODE|npm_lifecycle_event)\b.*["'`]test|["'`]test.*\b(NODE_ENV|MODE|npm_lifecycle_event)\b|\benv\W+TEST\b/,
  /\b(typeof|(globalThis|global|window)\W+) ?(jest|vi|expect|describe|it|beforeEach|afterEach)\b(?! [!=]=+ ['"](string|number|object|boolean))|\bexpect \. (extend|getState|addEqualityTesters)/,
  /\b(argv|execArgv|require \. (main|cache)|module \. parent)\b.*\b(vitest|jest|mocha|ava|test|spec)\b/,
];
/** Each acts on its whole file, wherever it stands. */
const FILE_WIDE = /\b(vi|jest)\.(mock|unmock|hoisted)\(|\.only\b|\bonly:|\bf(it|describe)\(/;

const setIn = (statement: SyntaxNode): string[][] =>
  partsOf(statement).flatMap((part) =>
    /assignment_expression$/.test(part.type) && part.children[0] ? [chain(part.children[0])] : [],
  );

/** The tokens of a header, which leaves out comments and layout. */
function wordsOf(statement: SyntaxNode): string {
  const parts = new Set(
    statement.walk((node) => node.type !== 'statement_block' && node.type !== 'class_body'),
  );
  const leaves = (node: SyntaxNode): string[] => {
    if (node.type === 'string') return /\s/.test(node.text) ? [] : [node.text];
    if (node.tokens.length === 0) return [node.text];
    return node.tokens
      .filter((one) => parts.has(one) || !node.children.includes(one))
      .flatMap(leaves);
  };
  return leaves(statement).join(' ');
}

const detectingTests: Testing['detectingTests'] = (before, after, added) => {
  const frameworks = (node: SyntaxNode): boolean =>
    importedBy(node).some(({ origin }) => FRAMEWORK.test(origin));
  const servesTests = before?.children.some(frameworks) ?? false;
  const own = new Set(after.all('variable_declarator').map(({ children }) => children[0]?.text));
  return added.filter((statement) => {
    if (servesTests) return false;
    const patches = setIn(statement).some(
      (names) => MEASURING.test(names.join('.')) && !own.has(names[0]) && names.join() !== 'test',
    );
    return frameworks(statement) || patches || SIGNS.some((sign) => sign.test(wordsOf(statement)));
  });
};

const reachOtherFiles: Testing['reachOtherFiles'] = (root, added, isTest) => {
  const imports = root.children.flatMap(importedBy);
  if (isTest && imports.some(({ origin }) => ISOLATES.test(origin))) return false;
  const isShared = ([name = '', member]: string[]): boolean =>
    member !== undefined && (GLOBAL.test(name) || imports.some((one) => one.name === name));
  return added.some((statement) => {
    const isOutside = !statement.ancestors().some(isFunction);
    if ((isTest || isOutside) && setIn(statement).some(isShared)) return true;
    if (!isTest) return isOutside && hasEffect(statement);
    // Under mocha, a hook outside any group runs around the tests of every file, and a stub outlives its test.
    const { callee } = call(expressionOf(statement) ?? statement) ?? {};
    const stubs = partsOf(statement).some(
      (part) => call(part) && /^(sinon\.|require\.cache)/.test(chain(part).join('.')),
    );
    return stubs || (isOutside && callee !== undefined && !testIn(statement));
  });
};

export const testing: Testing = {
  claims,
  effectOf(statement) {
    const parts = partsOf(statement);
    if (parts.some(matched)) return 'asserts';
    const skips =
      parts.some((part) => /^\w+\.skip$/.test(call(part)?.callee.text ?? '')) && !testIn(statement);
    return skips || statement.type === 'return_statement' ? 'skips' : null;
  },
  isTestName: isTitle,
  onlyGroups(group) {
    const { callee, args = [] } = call(expressionOf(group) ?? group) ?? {};
    return testIn(group) !== null && callee?.type === 'identifier' && args.length === 2;
  },
  rowsOf(test) {
    const { callee } = call(expressionOf(test) ?? test) ?? {};
    const [table] = call(callee ?? test)?.args.map(inner) ?? [];
    return table?.type === 'array' ? table.children.map((row) => [row]) : null;
  },
  isIndependent(statement, words) {
    const defined = defines(statement);
    if (!defined || defined.receiver || FILE_WIDE.test(statement.text)) return false;
    return (
      isTitle(defined.name) ||
      (!words.has(defined.name) && holdsDefinitions(statement.parent ?? statement))
    );
  },
  isSeenByRunner: () => false,
  reachOtherFiles,
  detectingTests,
  examples: () => [],
  docstring: () => undefined,
  stub: () => '',
};
