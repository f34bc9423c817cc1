import type { InlineTests } from '../language.js';
import type { Testing } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { call, claims } from './claims.js';
import { examples, withDoctestsOf } from './doctests.js';
import { boundBy } from './imports.js';
import {
  attributesOf,
  chain,
  defines,
  isForTestsAlone,
  isTestFunction,
  lastOf,
  partsOf,
} from './nodes.js';
import { isTestMacro } from './test-macros.js';

const OUTLIVES_A_TEST = /^(set_var|remove_var|set_current_dir|set_hook|set_logger)$/;
const TEST_RUN_SIGN = /^(CIH_|NEXTEST|RUST_TEST_|--(test-threads|nocapture|exact)$)|\/deps\b/;

/** Whether a statement of the source compiles or acts differently under test. */
function detects(statement: SyntaxNode): boolean {
  // An item that tests share with a feature takes the place of no other code.
  const isItem = statement.parent?.type !== 'block' && statement.type !== 'match_arm';
  const asksForTest = isItem ? /not\((any\(.*)?\btest\b/ : /[(,]test[,)]/;
  return partsOf(statement).some((part) => {
    if (part.type === 'string_content') return TEST_RUN_SIGN.test(part.text);
    if (!/^(attribute|macro_invocation)$/.test(part.type)) return false;
    const text = part.text.replace(/\s/g, '');
    if (lastOf(part) === 'cfg_attr') return /\btest\b.*\bpath=/.test(text);
    return lastOf(part) === 'cfg' && (text[3] === '!' ? /[(,]test[,)]/ : asksForTest).test(text);
  });
}

function altersSharedState(statement: SyntaxNode): boolean {
  return partsOf(statement).some(
    (part) =>
      OUTLIVES_A_TEST.test(call(part) ? lastOf(part) : '') ||
      (/^[A-Z][A-Z_\d]+$/.test(chain(part)[0] ?? '') &&
        (part.role === 'left' ? /assignment/.test(part.parent?.type ?? '') : call(part)) &&
        (part.role === 'left' || /^(store|swap|set|lock|write|fetch_\w+)$/.test(lastOf(part)))),
  );
}

/** Whether the tests of other files may use the item that a statement is in. */
function isShared(statement: SyntaxNode): boolean {
  const lineage = [statement, ...statement.ancestors()];
  const item = lineage.findLast((node) => node.type !== 'mod_item' && defines(node));
  if (!item || isTestFunction(item)) return false;
  const exported = lineage.flatMap(attributesOf).some((one) => /^macro_(use|export)/.test(one));
  return (
    item.children.some(({ type }) => type === 'visibility_modifier') ||
    (item.type === 'impl_item' && !item.parent?.parent) ||
    (item.type === 'macro_definition' && (exported || !item.parent?.parent))
  );
}

export const testing: Testing = {
  claims,
  isTestName: (name) => name.startsWith('test'),
  isIndependent(statement, words) {
    const name = defines(statement)?.name;
    const isItem = !statement.parent?.parent || statement.parent.parent.type === 'mod_item';
    return isItem && (name ? !words.has(name) : boundBy(statement).length > 0);
  },
  isSeenByRunner: (name) => name === '*',
  reachOtherFiles: (_, added, isTest) =>
    isTest && added.some((statement) => isShared(statement) || altersSharedState(statement)),
  detectingTests: (_before, _after, added) => added.filter(detects),
  examples,
};

export const inlineTests: InlineTests = {
  isTest: (node) =>
    !/^(field_declaration|enum_variant)$/.test(node.type) &&
    (isTestFunction(node) || isTestMacro(node) || attributesOf(node).some(isForTestsAlone)),
  precedesItsUsers: (node) =>
    node.type === 'macro_definition' || attributesOf(node).includes('macro_use'),
  isPreamble: ({ type }) => /^(inner_attribute_item|shebang)$/.test(type),
  withDoctestsOf,
};
