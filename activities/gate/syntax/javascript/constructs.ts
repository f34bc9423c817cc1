import type { Constructs, Handler, Parameter, Value } from '../constructs.js';
import type { SyntaxNode } from '../tree.js';
import { assertion, claim } from './claims.js';
import { defines } from './definitions.js';
import { exportedTypes, exportsOf, isPublic, publicExports } from './exports.js';
import { importedBy, importOf } from './imports.js';
import { TAKES_A_NAME } from './names.js';
import {
  boundBy,
  call,
  chain,
  expressionOf,
  FUNCTIONS,
  inner,
  isFunction,
  isTypeScript,
  keyOf,
  textOf,
} from './nodes.js';
import { isInert } from './spelling.js';
import { followsProtocol, SPECIAL } from './structure.js';
import { isTitleOfTest, testIn } from './titles.js';

const CONSTANTS: Record<string, Value> = { true: true, false: false, null: null, undefined: null };
/** A `catch` cannot name the errors that it wants. Around calls of just one of these kinds, it need not. */
const FAIL_IN_ONE_WAY = [
  /^(JSON\.parse|URL|RegExp|BigInt|atob|decodeURI\w*)$/,
  /^(import|require(\.resolve)?)$/,
  /^([\w.]+\.)?(access|l?stat|realpath|read(dir|link|File)|rm|unlink|utimes|kill)(Sync)?$/,
];

function value(node: SyntaxNode): Value | undefined {
  if (node.type === 'number') return Number(node.text.replace(/_|n$/g, ''));
  if (node.type === 'property_identifier') return node.role === 'key' ? node.text : undefined;
  const text = textOf(node);
  if (text === undefined) return CONSTANTS[node.type];
  return isTitleOfTest(node) ? undefined : text;
}

function caughtFrom(guarded: SyntaxNode, body: SyntaxNode | null): Handler['catches'] {
  const calls = guarded
    .walk()
    .flatMap((node) => call(node)?.callee.text ?? [])
    .filter((name) => !/^(path\.|posix\.|join$|resolve$|dirname$)/.test(name));
  const onlyAsks =
    calls[0] && FAIL_IN_ONE_WAY.some((kind) => calls.every((name) => kind.test(name)));
  // To end the process with an error, or to hand a callback one, is to pass the error on.
  const fails = /\bprocess\.exit(Code =|\([1-9])|(?<![.\w])\w+\(new \w*Error\b/.test(
    body?.text ?? '',
  );
  return onlyAsks || fails ? 'some' : 'everything';
}

function handler(node: SyntaxNode): Handler | null {
  const errorIn = (list?: SyntaxNode): string | null => boundBy(list)[0]?.text ?? null;
  if (node.type === 'catch_clause' || node.type === 'finally_clause') {
    const [guarded, body = null] = [node.parent?.field('body'), node.field('body')];
    // A `return` in `finally` discards whatever was thrown.
    const stops =
      node.type === 'catch_clause' || body?.children.at(-1)?.type === 'return_statement';
    return guarded && stops
      ? {
          guarded,
          body,
          error: errorIn(node.field('parameter')),
          catches: caughtFrom(guarded, body),
        }
      : null;
  }
  const { callee, args = [] } = call(node) ?? {};
  const given = args[['catch', 'then'].indexOf(callee?.field('property')?.text ?? '')];
  const guarded = callee?.field('object');
  if (!guarded || !given || !(isFunction(given) || /^(noop|console\.\w+)$/.test(given.text)))
    return null;
  const error = errorIn(given.field('parameters'));
  const body = given.field('body') ?? null;
  return { guarded, body, error, catches: caughtFrom(guarded, body) };
}

/** The keys of an object that is taken apart are what keyword arguments are elsewhere. */
function parametersIn(node: SyntaxNode): Parameter[] {
  const pattern = node.field('pattern') ?? node.field('left') ?? node;
  const fallback = node.field('value') ?? node.field('right');
  const name =
    pattern.type.endsWith('_pattern') && pattern.type !== 'rest_pattern'
      ? '{…}'
      : (boundBy(pattern)[0]?.text ?? '');
  if (pattern.type === 'rest_pattern') return [{ name, by: 'other-positions', optional: true }];
  const optional = fallback !== undefined || node.type === 'optional_parameter';
  const keys = (pattern.type === 'object_pattern' ? pattern.children : [])
    .filter(({ type }) => type !== 'rest_pattern')
    .map(
      (key): Parameter => ({
        name: keyOf(key.field('left') ?? key),
        by: 'keyword',
        optional: true,
        isUnchecked: true,
      }),
    );
  return [{ name, by: 'position', optional, fallback, isUnchecked: !isTypeScript(node) }, ...keys];
}

export const constructs: Constructs = {
  types: {
    name: [
      ...[
        'identifier',
        'property_identifier',
        'private_property_identifier',
        'type_identifier',
        'this',
      ],
      ...[
        'shorthand_property_identifier',
        'shorthand_property_identifier_pattern',
        'super',
        'meta_property',
      ],
    ],
    member: ['member_expression'],
    index: ['subscript_expression'],
    block: ['statement_block'],
    function: FUNCTIONS,
    decorator: ['decorator'],
    return: ['return_statement', 'yield_expression'],
    raise: ['throw_statement'],
    assert: [],
    jump: ['continue_statement', 'break_statement'],
    pair: ['pair'],
    list: ['array', 'object'],
    computed: ['binary_expression', 'template_string'],
    text: ['string_fragment'],
  },
  chain,
  value,
  call,
  assignment(node) {
    if (
      !/^(update_expression|variable_declarator)$|assignment_expression$|field_definition$/.test(
        node.type,
      )
    )
      return null;
    const target = node.field('name') ?? node.field('property') ?? node.children[0];
    const given = node.field('right') ?? node.field('value') ?? node.field('argument');
    return target && given
      ? { target, value: given, adds: node.field('operator') !== undefined }
      : null;
  },
  branch(node) {
    const [condition, body] =
      node.type === 'switch_case'
        ? node.children
        : [node.field('condition'), node.field('consequence')];
    return condition && body ? { condition: inner(condition), body } : null;
  },
  isEntry: ({ type, parent }) =>
    type === 'array' && parent?.parent?.parent?.field('constructor')?.text === 'Map',
  patchesBuiltIn(node) {
    const { callee, args: [object, name] = [] } = call(node) ?? {};
    const isStub = object && TAKES_A_NAME.test(callee?.field('property')?.text ?? '');
    const target = isStub
      ? `${object.text}.${textOf(name)}`
      : node.type === 'assignment_expression' && chain(node.children[0] ?? node).join('.');
    return /^(Math\.(?!random)|(Array|Number|Object|String)\.)/.test(target || '');
  },
  textTakenOf(node) {
    const { callee, args } = call(node) ?? {};
    if (callee?.field('property')?.text === 'toString') return callee.field('object');
    return callee?.text === 'String' ? args?.[0] : undefined;
  },
  claim,
  assertion,
  isCheck: (node) => node.type === 'decorator' || expressionOf(node)?.type === 'call_expression',
  handler,
  parameters(definition) {
    if (testIn(definition)) return [];
    const { kind, body } = defines(definition) ?? {};
    const list = kind === 'function' ? body?.parent?.field('parameters') : undefined;
    return list?.children.filter((node) => !isInert(node)).flatMap(parametersIn) ?? null;
  },
  followsProtocol: (definition) =>
    followsProtocol(definition) || defines(definition)?.receiver !== undefined,
  imports: importedBy,
  importOf,
  isPublic,
  exports: exportsOf,
  exportedTypes,
  publicExports,
  testName: (id) => id,
  names: {
    network:
      /^((globalThis\.|window\.)?(fetch|XMLHttpRequest|WebSocket|EventSource)|navigator\.sendBeacon|https?\.(get|request)|(net|tls|http2)\.(connect|createConnection|Socket)|dgram\.createSocket|dns(\/promises|\.promises)?\.(lookup|resolve\w*)|(axios|got|ky|undici|superagent|node-fetch|cross-fetch|ofetch|ws)(\.(get|post|put|patch|delete|head|request|fetch|create|ofetch|\$fetch|WebSocket))?)$/,
    subprocess:
      /^(child_process\.(exec|execFile|spawn|fork)(Sync)?|execa(\.(execa\w*|\$))?|cross-spawn(\.sync)?|shelljs\.exec|Bun\.spawn\w*|Deno\.Command)$/,
    evaluation: /^((globalThis\.|window\.)?(eval|Function)|vm\.(runIn\w+|Script|compileFunction))$/,
    caller: /^(Error\.stack|util\.getCallSites?|callsites)$/,
    sourceText: /^Function\.prototype\.toString\.call$/,
    readsFile: /(^|\.)readFile(Sync)?$/,
    writesFile: /(^|\.)write\w*$/,
    asserts: /^(assert|expect)/,
    skips: /^skip$/,
    prints: /^process\.std(out|err)\.write$/,
    moduleFile: /^require\.resolve$/,
    findsFolder: /\bdirname\b/,
    joinsPath: /^(join|resolve|URL)$/,
    makesValue: /^([A-Z]|freeze$)/,
    makesNames: /^Proxy$/,
    receiver: /^(this|super)$/,
    special: SPECIAL,
    logs: /^(console\.\w+|debug|process\.emitWarning|deprecate)$|(^|[._])log(ger)?\.\w+$/i,
    predicate:
      /^(is|has|can|should|are)([A-Z_]|$)|[vV]alid|[mM]atch|[eE]qual|^(ok|test|some|every|includes|Boolean)$|^(contains|exists|supports|check|verify)|(ed|able|sWith)$/,
    replaces: /^replace(All)?$/,
    transparent: /cache|memo/i,
    accumulates: /^(add|push|unshift|pop|shift|next)$/,
    comparison: /^(equals|isEqual|asymmetricMatch|\[Symbol\.hasInstance\])$/,
    length: /^(length|size)$/,
    inventsMock: /mock \{virtual:true\}$/,
    metadata: /^_*version_*$/i,
  },
};
