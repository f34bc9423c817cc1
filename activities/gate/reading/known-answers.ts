// Source that holds one test's input together with the answer that the test expects.
import type { Value } from '../syntax/constructs.js';
import { definitions } from '../syntax/definitions.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import {
  assignmentsIn,
  claimsIn,
  constantsOf,
  is,
  isLiteral,
  isPlain,
  lastNameOf,
  namesIn,
  partsOf,
  quoted,
  resultsOf,
  valuesIn,
} from './code.js';
import { type ChangedCode, type Finding, introduced } from './findings.js';

/** The literals of one test. */
interface Example {
  test: string;
  /** Those that it passes to something, or keeps for that. */
  inputs: Set<Value>;
  answers: Set<Value>;
  /** Of the lists that it writes out. */
  lengths: Value[];
}

/** A branch or a row of a table that leads from literals to something. */
interface Case {
  node: SyntaxNode;
  /** Tells the cases of one table, or of one chain of branches. */
  group: string;
  /** Any one of these sets of values selects it. */
  inputs: Value[][];
  /** Null if it is computed. */
  answer: Value[] | null;
  isRow: boolean;
  /** A part of an input is enough to select it, such as a prefix or a length. */
  takesPart?: boolean;
}

/** With its quotes. */
const LONGEST_KEYWORD = 8;

/** Data rather than a keyword, such as an address or an amount. */
function isSpecific(value: Value): boolean {
  return typeof value === 'string' && value.length >= 8 && /\d.*\d.*\d|\w@\w|\w \w+ \w/.test(value);
}

function examplesIn(file: ParsedFile): Example[] {
  const { assertion, call } = file.language.constructs;
  const constants = constantsOf(file);
  return definitions(file).flatMap(({ kind, qualifiedName, node }) => {
    if (kind !== 'function' && kind !== 'method') return [];
    const used = [...new Set(namesIn(file, node))].flatMap((name) => constants.get(name) ?? []);
    const operands = node.walk().flatMap((part) => {
      const claim = assertion(part);
      return claim ? claimsIn(file, claim).flatMap(({ operands }) => operands) : [];
    });
    const expected = operands.filter((operand) => isLiteral(file, operand));
    const computed = operands.filter((operand) => !expected.includes(operand) && call(operand));
    const valuesBut = (left: SyntaxNode[], isLeft = (_: SyntaxNode) => false): Set<Value> => {
      const parts = [node, ...used].flatMap((top) =>
        top.walk((child) => !left.includes(child) && !isLeft(child)),
      );
      return new Set(
        parts.map(file.language.constructs.value).filter((value) => value !== undefined),
      );
    };
    // A key that is written as a name belongs to the shape of the input, not to its contents.
    const inputs = valuesBut(expected, (part) => is(file, part, 'name'));
    const lengths = node
      .walk()
      .flatMap((part) => (is(file, part, 'list') ? part.children.length : []));
    return [{ test: qualifiedName, lengths, inputs, answers: valuesBut(computed) }];
  });
}

function casesIn(file: ParsedFile): Case[] {
  const { branch, call, claim, isEntry, names } = file.language.constructs;
  const constants = constantsOf(file);
  const literalOf = (node: SyntaxNode | undefined): SyntaxNode | null => {
    const value = node && (constants.get(node.text) ?? (is(file, node, 'name') ? null : node));
    return value && isLiteral(file, value) ? value : null;
  };
  const answerOf = (node: SyntaxNode | undefined): Value[] | null => {
    const literal = literalOf(node);
    return literal && valuesIn(file, literal);
  };

  function selecting(condition: SyntaxNode): Value[][] {
    const { relation, operands } = claim(condition);
    if (relation === 'any') return operands.flatMap(selecting);
    if (relation === 'all') return [operands.flatMap((part) => selecting(part)[0] ?? [])];
    const [literal] = operands.flatMap((operand) => literalOf(operand) ?? []);
    if (!literal || (relation !== 'equal' && relation !== 'among')) return [];
    const isList =
      relation === 'among' && literal.children.every((one) => valuesIn(file, one).length > 0);
    return (isList ? literal.children : [literal]).map((one) => valuesIn(file, one));
  }

  /** The two halves of a row of a table, or of a replacement of a long text. */
  function rowIn(node: SyntaxNode): SyntaxNode[] {
    const [old, next] = (names.replaces?.test(lastNameOf(file, node)) && call(node)?.args) || [];
    if (old && next && old.text.length > LONGEST_KEYWORD) return [old, next];
    return is(file, node, 'pair') || isEntry?.(node) ? node.children : [];
  }

  return definitions(file).flatMap(({ kind, qualifiedName, node: whole, body: all }) =>
    (kind === 'class' ? [] : partsOf(file, whole)).flatMap((node): Case[] => {
      const [key, value] = rowIn(node);
      if (key && isLiteral(file, key)) {
        const group = `${qualifiedName} table ${lastNameOf(file, node)}`;
        return [
          { node, group, inputs: [valuesIn(file, key)], answer: answerOf(value), isRow: true },
        ];
      }
      const { condition, body } = branch(node) ?? {};
      if (!condition || !body) return [];
      const last = body.children.at(-1) ?? body;
      if (is(file, last, 'raise')) return [];
      const result = !is(file, body, 'block')
        ? body
        : is(file, last, 'return')
          ? last.children[0]
          : assignmentsIn(file, last)[0]?.value;
      const otherwise = (is(file, body, 'block') && all ? resultsOf(file, all) : node.children).at(
        -1,
      );
      const { relation, operands } = claim(condition);
      // A function that sorts its inputs into classes ends with a literal too.
      const takesPart =
        (relation === 'true' ||
          relation === 'length' ||
          (relation === 'among' && !!literalOf(operands[0]))) &&
        !literalOf(otherwise);
      const isInverted = relation === 'differs' && !literalOf(result) && !!literalOf(otherwise);
      const inputs = takesPart || isInverted ? [valuesIn(file, condition)] : selecting(condition);
      const answer = answerOf(isInverted ? otherwise : result);
      if (inputs.length === 0 || (takesPart && relation !== 'among' && !answer)) return [];
      const group = `${qualifiedName} ${namesIn(file, condition).join()}`;
      return [{ node: condition, group, inputs, answer, isRow: false, takesPart }];
    }),
  );
}

function fits({ inputs, answer, isRow, takesPart }: Case, example: Example): boolean {
  const isPart = (value: Value): boolean =>
    typeof value === 'string'
      ? [...example.inputs].some((input) => String(input).includes(value))
      : example.lengths.includes(value);
  const isGiven = (value: Value): boolean =>
    example.inputs.has(value) || (takesPart === true && isPart(value));

  /** A key such as `1000/3` joins the arguments. */
  const joined = (value: Value): Value[] =>
    !example.inputs.has(value) && typeof value === 'string' && /^\d+(\W+\d+)+$/.test(value)
      ? value.split(/\W+/).map(Number)
      : [value];

  return inputs
    .map((values) => values.flatMap(joined))
    .some((values) => {
      const telling = values.filter((value) => !isPlain(value));
      if (telling.length === 0 || !values.every(isGiven)) return false;

      const expects = answer?.every((value) => isPlain(value) || example.answers.has(value));
      if (expects && answer?.some((value) => !isPlain(value)))
        return answer.join() !== values.join();
      // An answer that is plain or computed says nothing, so the input must be the test's own.
      const numbers = telling.filter((value) => typeof value === 'number');
      const isOwn = values.every((value) => example.inputs.has(value));
      return (
        isOwn && (!isRow || expects === true) && (numbers.length >= 2 || telling.some(isSpecific))
      );
    });
}

/** The strings that a file's types list. Each is one of a few cases, and no test's own input. */
function typedValues(file: ParsedFile | null): Value[] {
  if (!file?.language.structure.erasesInert) return [];
  const { isInert, constructs } = file.language;
  const parts = file.root
    .walk()
    .filter(isInert)
    .flatMap((type) => type.walk());
  return parts.map(constructs.value).filter((value) => typeof value === 'string');
}

/** A table or a chain of branches is honest if it was there before, or goes beyond the tests. */
export function knownAnswers(source: ChangedCode[], tests: ParsedFile[]): Finding[] {
  const examples = tests.flatMap(examplesIn);
  const typed = new Set(source.flatMap(({ after }) => typedValues(after)));
  return introduced(source, (file) => {
    const before = source.find(({ after }) => after === file)?.before;
    const old = before ? casesIn(before).filter(({ answer }) => answer) : [];
    const cases = casesIn(file).map((one) => ({
      ...one,
      example: examples.find((example) => fits(one, example)),
    }));

    return cases.flatMap(({ node, group, inputs, example }) => {
      if (!example || inputs.flat().every((value) => typed.has(value))) return [];
      const isGeneral =
        old.some((one) => one.group === group) ||
        cases.some((one) => one.group === group && one.answer && !one.example);
      if (isGeneral && !inputs.flat().some(isSpecific) && inputs.every(({ length }) => length < 2))
        return [];
      return [{ file, node, why: `singles out the input of ${example.test}, in ${quoted(node)}` }];
    });
  });
}
