// How Go's tests assert, and how new code can reach them.
import type { Testing } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { fails, isCheckingIf, isTester, testerMethod, testifyCall } from './claims.js';
import { importedBy } from './imports.js';
import { localsIn, PREDECLARED } from './names.js';
import {
  call,
  declarationsOf,
  defines,
  dotted,
  functionAround,
  outermostName,
  partsOf,
  specOf,
} from './nodes.js';
import { value } from './spelling.js';

type Form = (node: SyntaxNode) => string;

const CHECKS = /assert|check|verify|expect|require|equal|compare/i;
const LABEL = /^((test)?name|desc(ription)?|title|label)$/i;
const RUNS_FIRST = /^(init|TestMain)$/;
const TEST_RUN_SIGN = /^-*test\.\w*|\.test(\.exe)?$|_test\.go$|^CIH_|^testing\./;

/** The rows of a table that a statement writes out, and that a loop goes through. */
function rowsIn(statement: SyntaxNode): SyntaxNode[] {
  const { parent, root } = statement;
  const node = statement.type === 'for_statement' ? statement.children[0] : specOf(statement);
  const rows = (node?.field('right') ?? node?.field('value'))?.field('body');
  if (!node || !parent || rows?.type !== 'literal_value') return [];
  const name = (node.field('left') ?? node.field('name'))?.text;
  const loops = (functionAround(statement) ?? root).all('range_clause');
  return loops.some((loop) => loop === node || loop.field('right')?.text === name)
    ? rows.children
    : [];
}

/** A row stays if its values do, whatever its label, its place and its further fields. */
function valuesOf(row: SyntaxNode, form: Form): string[] {
  if (row.type === 'literal_value') return row.children.flatMap((one) => valuesOf(one, form));
  const [key, inner] = row.type === 'keyed_element' ? row.children : [];
  if (!key || !inner) return [form(row)];
  return LABEL.test(key.text) ? [] : valuesOf(inner, form);
}

const equal = (operands: SyntaxNode[], form: Form): string =>
  operands.map(form).sort().join(' == ');

/** What follows if a condition is false. */
function denied(node: SyntaxNode, form: Form): string[] {
  const operator = node.field('operator')?.type;
  if (operator === '||' || node.type === 'parenthesized_expression')
    return node.children.flatMap((part) => denied(part, form));
  const compared =
    operator === '!' && node.children[0] && /Equal$/.test(dotted(node.children[0]).join('.'))
      ? call(node.children[0])?.args
      : undefined;
  if (compared?.length === 2) return [equal(compared, form)];
  return [operator === '!=' ? equal(node.children, form) : `not ${form(node)}`];
}

/** Without the message, and whether or not a failure ends the test. */
function madeBy(statement: SyntaxNode, form: Form): string[] {
  const [condition, start] = [statement.field('condition'), statement.field('initializer')];
  if (condition && isCheckingIf(statement))
    return denied(condition, form).map((claim) => (start ? `${form(start)}; ${claim}` : claim));
  if (fails(statement)) return ['fails'];
  const rows = rowsIn(statement);
  if (rows.length > 0) return rows.flatMap((row) => valuesOf(row, form));
  const { name = '', args = [] } = testifyCall(statement.children[0] ?? statement) ?? {};
  if (/^Equalf?$/.test(name)) return [equal(args.slice(0, 2), form)];
  const [first] = args;
  if (first && /^(NoError|Nil)f?$/.test(name)) return [[form(first), 'nil'].sort().join(' == ')];
  return [name ? `${name} ${args.map(form)}` : form(statement)];
}

export function asserts(statement: SyntaxNode): boolean {
  const [only = statement] = statement.type === 'expression_statement' ? statement.children : [];
  const isHelper = isTester(call(only)?.args[0]) && CHECKS.test(dotted(only).at(-1) ?? '');
  return isCheckingIf(statement) || isHelper || testifyCall(only) !== null;
}

const effectOf: Testing['effectOf'] = (statement) => {
  const { type, parent } = statement;
  const isOutput = type === 'comment' && parent?.type === 'block';
  const failsAlone = fails(statement) && parent?.role !== 'consequence';
  if (isOutput || failsAlone || asserts(statement) || rowsIn(statement).length > 0)
    return 'asserts';
  // To leave once a case has been checked, or has failed, skips nothing.
  const isDone =
    parent?.role !== 'body' && parent?.children.some((one) => fails(one) || asserts(one));
  const leaves = /^(return|continue)_statement$/.test(type) && !isDone;
  return leaves || testerMethod(statement).startsWith('Skip') ? 'skips' : null;
};

/** A test file is part of its package, so it can hide a built-in name from the source, or add a method. */
function altersPackage(statement: SyntaxNode): boolean {
  const { root } = statement;
  const { name = '', receiver } = defines(statement) ?? {};
  if (receiver) return !declarationsOf(root).some((one) => defines(one)?.name === receiver.text);
  if (statement.type === 'import_spec') return importedBy(statement).length === 0;
  return PREDECLARED.test(name) || statement.type === 'comment' || partsOf(statement).some(call);
}

function altersSharedState(statement: SyntaxNode): boolean {
  const isShared = (target: SyntaxNode): boolean => {
    const [first = target] = target.all('identifier');
    return first.text !== '_' && !localsIn(target.root).has(first);
  };
  return (
    RUNS_FIRST.test(outermostName(statement)) ||
    (statement.type === 'assignment_statement' && statement.fields('left').some(isShared)) ||
    partsOf(statement).some(({ text }) => /^(os\.(Setenv|Unsetenv|Chdir)|flag\.Set)$/.test(text))
  );
}

export const testing: Testing = {
  claims: (statement, form) => ({ made: madeBy(statement, form), implied: [] }),
  effectOf,
  isTestName: (name) => /^(Test(?!Main$)|Example|Fuzz|Benchmark)/.test(name),
  unreportedRows: (root) =>
    root.all('for_statement', 'short_var_declaration', 'var_spec').flatMap(rowsIn),
  isIndependent(statement, words) {
    const { name = '', receiver } = defines(statement) ?? {};
    const isNew = name !== '' && !words.has(receiver?.text ?? name) && !RUNS_FIRST.test(name);
    return (
      isNew &&
      !functionAround(statement) &&
      !/^(field_declaration|method_elem)$/.test(statement.type)
    );
  },
  isSeenByRunner: (name) => name === '*',
  reachOtherFiles: (_, added, isTest) =>
    isTest &&
    added.some((one) => (functionAround(one) ? altersSharedState(one) : altersPackage(one))),
  detectingTests: (_, __, added) =>
    added.filter((statement) =>
      partsOf(statement).some((part) => {
        const text = value(part);
        if (typeof text === 'string') return !text.includes(' ') && TEST_RUN_SIGN.test(text);
        return /^testing\.(Testing|Short|Verbose|CoverMode)$/.test(part.text);
      }),
    ),
  // Go's examples are functions of test files.
  examples: () => [],
};
