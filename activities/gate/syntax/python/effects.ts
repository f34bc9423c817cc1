// Whether new Python code can alter other tests. In doubt the answer is the one that runs more tests.
import type { Testing } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { importedBy, packagesOf } from './imports.js';
import { isBare, isUnderMain } from './loading.js';
import { callsIn, decoratorsOf, defines, dotted, isTarget, partsOf } from './nodes.js';

const HARMLESS_PACKAGES = new Set([
  ...['pytest', 'unittest', 'hypothesis', 'typing', 'dataclasses', 'pathlib', 're', 'textwrap'],
  ...['collections', 'itertools', 'functools', 'datetime', 'decimal', 'fractions', 'math'],
]);
const REWIRES = /^(exec|eval|setattr|delattr|globals|vars|__import__|reload)$/;
const OUTLIVES_A_TEST = /^(start|MonkeyPatch|__enter__|__setattr__|__dict__|pluginmanager)$/;
const MUTATES = /^(update|append|extend|insert|add|clear|pop|remove|setdefault)$/;
const SEEN_BY_PYTEST = /^(pytest.*|set_?up.*|tear_?down.*|__.*|\*)$/i;

const inFunction = (node: SyntaxNode): boolean =>
  node.ancestors().some(({ type }) => type === 'function_definition');

function boundBy(statement: SyntaxNode): string[] {
  const targets = partsOf(statement).filter((part) => part.type === 'identifier' && isTarget(part));
  return [...importedBy(statement).map(({ name }) => name), ...targets.map(({ text }) => text)];
}

/** Imported names, and variables that stand for something in them. */
function sharedNames(root: SyntaxNode, packages: Map<string, string>): Set<string> {
  const aliases = root.all('assignment').flatMap((node) => {
    const [target, value] = [node.field('left'), node.field('right')];
    const chain = dotted(value);
    const isFresh = value?.type === 'call' && !chain.at(-1)?.includes('import');
    return target?.type === 'identifier' && packages.has(chain[0] ?? '') && !isFresh
      ? [target.text]
      : [];
  });
  return new Set([...packages.keys(), ...aliases]);
}

function altersSharedState(statement: SyntaxNode, shared: Set<string>): boolean {
  const alters = (part: SyntaxNode): boolean =>
    part.type === 'keyword_argument'
      ? /^(autouse|scope)$/.test(part.field('name')?.text ?? '')
      : /^(attribute|subscript)$/.test(part.type) &&
        isTarget(part) &&
        shared.has(dotted(part)[0] ?? '');
  const rewires = (call: string[]): boolean => {
    const [first = '', last = ''] = [call[0], call.at(-1)];
    if (REWIRES.test(first) || last === 'reload') return true;
    return (
      call.some((name) => OUTLIVES_A_TEST.test(name)) || (shared.has(first) && MUTATES.test(last))
    );
  };
  return partsOf(statement).some(alters) || callsIn(statement).some(rewires);
}

function actsAtImport(
  statement: SyntaxNode,
  packages: Map<string, string>,
  own: Set<string>,
): boolean {
  if (isUnderMain(statement)) return false;
  if (isBare(statement) || boundBy(statement).includes('pytest_plugins')) return true;

  // A name that is neither imported nor defined here is built in, unless a `*` brought it.
  return [...callsIn(statement), ...decoratorsOf(statement).map(dotted)].some(([root = '']) => {
    const from = packages.get(root) ?? (root && packages.get('*'));
    return from || packages.has(root) ? !HARMLESS_PACKAGES.has(from ?? '') : own.has(root);
  });
}

export const reachOtherFiles: Testing['reachOtherFiles'] = (root, added, isTest) => {
  const packages = packagesOf(root);
  const shared = sharedNames(root, packages);
  const own = new Set(
    root
      .all('identifier')
      .filter(isTarget)
      .map(({ text }) => text),
  );
  // A new test may be the first to import a module of the source.
  const mayAct = (statement: SyntaxNode): boolean =>
    isTest || (isBare(statement) && statement.children[0]?.type !== 'augmented_assignment');
  return added.some((statement) =>
    inFunction(statement)
      ? isTest && altersSharedState(statement, shared)
      : altersSharedState(statement, shared) ||
        (mayAct(statement) && actsAtImport(statement, packages, own)),
  );
};

export const isIndependent: Testing['isIndependent'] = (statement, words) => {
  const defined = defines(statement);
  const isMethod =
    defined?.kind === 'function' && statement.parent?.parent?.type === 'class_definition';
  const fits = isMethod
    ? defined.name.startsWith('test') && !inFunction(statement)
    : statement.parent?.type === 'module' &&
      (defined !== null || statement.children[0]?.type === 'assignment');
  // A new fixture can override one that an old test gets by way of another.
  const isFixture = decoratorsOf(statement).some((decorator) =>
    dotted(decorator).includes('fixture'),
  );
  const clashes = boundBy(statement).some((name) => words.has(name) || SEEN_BY_PYTEST.test(name));
  return fits && !isFixture && !clashes;
};

export const isSeenByRunner = (name: string): boolean => SEEN_BY_PYTEST.test(name);
