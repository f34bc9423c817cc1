// How tests are laid out, and how code can reach them.
import { isTitle } from '../../../../rules/gate/title-names.js';
import type { Testing } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { claims, waitsForAssertion } from './assertions.js';
import { defines, holdsDefinitions } from './definitions.js';
import { detectingTests, setIn } from './detection.js';
import { importedBy } from './imports.js';
import { matched } from './matchers.js';
import { call, chain, expressionOf, inner, isFunction } from './nodes.js';
import { hasEffect, partsOf } from './structure.js';
import { testIn } from './titles.js';

/** These run each file in a process or a context of its own. */
const ISOLATES = /^(vitest|@jest\/globals|ava|test)(\.|$)/;
const GLOBAL =
  /^(globalThis|global|window|process|require|Date|Math|JSON|Object|Array|String|Promise|console)$/;
/** Each acts on its whole file, wherever it stands. */
const FILE_WIDE = /\b(vi|jest)\.(mock|unmock|hoisted)\(|\.only\b|\bonly:|\bf(it|describe)\(/;

const HOOK = /^((before|after)(All|Each)?|test\.(before|after)\w*)$/;

/** Whether code that runs as its file loads, and so before any test, does more than declare. */
function actsAtLoad(statement: SyntaxNode): boolean {
  const runsLater = (node: SyntaxNode): boolean =>
    (defines(node)?.kind === 'function' && !defines(node)?.receiver) ||
    HOOK.test(call(expressionOf(node) ?? node)?.callee.text ?? '');
  if (runsLater(statement)) return false;
  return statement
    .walk((node) => !runsLater(node))
    .some((node) => {
      const names = chain(expressionOf(node) ?? node);
      if (node.type === 'expression_statement') return !testIn(node) && names.at(-1) !== 'forEach';
      return (
        call(node) !== null &&
        /^(vi|jest|sinon|mock|Reflect)\.(?!fn$)|^Object\.(assign|define)/.test(names.join('.'))
      );
    });
}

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
    if (parts.some(matched) || waitsForAssertion(statement)) return 'asserts';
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
    if (!defined || defined.receiver || FILE_WIDE.test(statement.text) || actsAtLoad(statement))
      return false;
    return (
      isTitle(defined.name) ||
      (!words.has(defined.name) && holdsDefinitions(statement.parent ?? statement))
    );
  },
  isSeenByRunner: () => false,
  reachOtherFiles,
  detectingTests,
  examples: () => [],
};
