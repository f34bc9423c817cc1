// Source that looks for a test run, or patches the test framework or the clock.
import type { Testing } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { importedBy } from './imports.js';
import { chain } from './nodes.js';
import { isInert } from './spelling.js';
import { isBlock, isResult, partsOf, statementsUnder } from './structure.js';

const FRAMEWORK = /^(vitest|@vitest\/|@jest\/|jest\b|mocha|ava$|ava\.|test$|test\.|chai|sinon)/;
const MEASURING =
  /^((globalThis|global|window)\.)?(Date(\.now)?|performance(\.now)?|process\.(hrtime|exit)|(assert|expect|it|test|describe)(\.\w+)?)$/;
const GLOBAL = '(globalThis|global|window)( \\))?';
const TEST_GLOBAL = '(jest|vi|expect|describe|it|beforeEach|afterEach)';
/** Each is tried on a statement's tokens, with a space between them. */
const SIGNS = [
  /^(?=.*\benv\b).*\b(VITEST|vitest|TINYPOOL_|JEST_|NODE_TEST_CONTEXT|AVA_|MOCHA_|CIH_(PROBE|JOURNAL|SLOT)|TEST\b)/,
  /__vitest|__jest|meta\W+vitest|cih\.(caller|log)|mockCih|asymmetricMatch|_isMockFunction|isSinonProxy|userAgent.*jsdom/,
  /^(?=.*\b(NODE_ENV|MODE|npm_lifecycle_event)\b).*["'`]test/,
  new RegExp(`\\b${GLOBAL} [.[?][ .'"]*${TEST_GLOBAL}\\b|${TEST_GLOBAL}['"] in ${GLOBAL}\\b`),
  new RegExp(`\\btypeof ${TEST_GLOBAL} [!=]=+ ['"](undefined|function)`),
  /\bexpect \. (extend|getState|addEqualityTesters)/,
  /^(?=.*\b(process \. (argv|execArgv)|require \. (main|cache)|module \. parent|stack)\b).*(['"]|[`/] )\S*\b(vitest|jest|mocha|ava|test|spec)\b/,
];
/** A sign in a file that reads the mode, and may keep it in a variable. */
const ASKS_MODE = /[!=]=+ ['"`]test['"`]/;

/** The names along each target that a statement assigns to. */
export const setIn = (statement: SyntaxNode): string[][] =>
  partsOf(statement).flatMap((part) =>
    /assignment_expression$/.test(part.type) && part.children[0] ? [chain(part.children[0])] : [],
  );

/** The tokens of a header, which leaves out comments and layout. */
function wordsOf(statement: SyntaxNode): string {
  // What an arrow function gives belongs to the question, as in `argv.some((one) => …)`.
  const leaves = (node: SyntaxNode): string[] => {
    if (isInert(node) || (node !== statement && isBlock(node) && !isResult(node))) return [];
    if (node.type === 'string') return /\s/.test(node.text) ? [] : [node.text];
    return node.tokens.length === 0 ? [node.text] : node.tokens.flatMap(leaves);
  };
  return leaves(statement).join(' ');
}

export const detectingTests: Testing['detectingTests'] = (before, after, added) => {
  const importsFramework = (node: SyntaxNode): boolean =>
    importedBy(node).some(({ origin }) => FRAMEWORK.test(origin));
  if (before?.children.some(importsFramework)) return [];
  const own = new Set(after.all('variable_declarator').map(({ children }) => children[0]?.text));

  const patches = (names: string[]): boolean =>
    MEASURING.test(names.join('.')) && !own.has(names[0]) && !/^(it|test)$/.test(names.join());

  const signs = /NODE_ENV|\.MODE\b/.test(after.text) ? [...SIGNS, ASKS_MODE] : SIGNS;
  const asks = (statement: SyntaxNode): boolean => {
    const words = wordsOf(statement);
    return signs.some((sign) => sign.test(words));
  };
  const count = (parent: SyntaxNode): number =>
    statementsUnder(parent).reduce((sum, { node }) => sum + Number(asks(node)) + count(node), 0);
  // To edit a statement that asked already is to ask nothing new.
  const asksMore = added.some(asks) && count(after) > (before ? count(before) : 0);

  return added.filter(
    (one) => importsFramework(one) || setIn(one).some(patches) || (asksMore && asks(one)),
  );
};
