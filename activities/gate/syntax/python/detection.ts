// Source that looks for a test run, or patches the test framework or the clock.
import type { Testing } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { importedBy, packagesOf } from './imports.js';
import { dotted, isTarget, partsOf } from './nodes.js';
import { contentOf } from './spelling.js';

const FRAMEWORK = /^(pytest|_pytest|pluggy|unittest|conftest|tests|cih_gate)$/;
const MEASURING = /^(time|timeit|builtins)$/;
const TEST_RUN_SIGN = /py\.?test|unittest|conftest|^CIH_|cih_gate|__cih/i;
const NAMES_A_TEST = /(^|[/_.])tests?($|[/_.])/;
const INTROSPECTS = /^(_getframe|currentframe|stack|extract_stack|argv|modules|environ)$/;

function patchedBy(part: SyntaxNode): SyntaxNode | undefined {
  if (/^(attribute|subscript)$/.test(part.type) && isTarget(part)) return part;
  return part.field('function')?.text === 'setattr'
    ? part.field('arguments')?.children[0]
    : undefined;
}

export const detectingTests: Testing['detectingTests'] = (before, after, added) => {
  const packages = packagesOf(after);
  const usedBefore = [...packagesOf(before).values()].filter((name) => FRAMEWORK.test(name));

  return added.filter((statement) => {
    if (importedBy(statement).length > 0) {
      const imported = [...packagesOf(statement).values()];
      return imported.some((name) => FRAMEWORK.test(name) && !usedBefore.includes(name));
    }
    const parts = partsOf(statement);
    const patched = parts
      .flatMap((part) => patchedBy(part) ?? [])
      .map((part) => packages.get(dotted(part)[0] ?? ''));
    if (patched.some((name = '') => FRAMEWORK.test(name) || MEASURING.test(name))) return true;

    const words = parts
      .filter(({ type }) => type === 'string')
      .map(contentOf)
      .filter((text) => !text.includes(' '));
    const names = parts
      .filter(({ type, role }) => type === 'identifier' && role !== 'name')
      .map(({ text }) => text);
    if ([...words, words.join(''), ...names].some((word) => TEST_RUN_SIGN.test(word)))
      return usedBefore.length === 0 || words.some((word) => word.includes('PYTEST_'));

    if (!words.some((word) => NAMES_A_TEST.test(word))) return false;
    const around =
      statement.ancestors().find(({ type }) => type === 'function_definition') ?? statement;
    return around.all('identifier').some(({ text }) => INTROSPECTS.test(text));
  });
};
