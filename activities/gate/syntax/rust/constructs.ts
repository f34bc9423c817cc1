import type { Constructs, Handler, Parameter, Value } from '../constructs.js';
import type { SyntaxNode } from '../tree.js';
import { ASSERTS, assertion, call, claim } from './claims.js';
import { exports, isPublic, publicExports, signature } from './exports.js';
import { importedBy, importOf } from './imports.js';
import { chain, defines, lastOf, ownParts } from './nodes.js';
import { contentOf, HINTS } from './spelling.js';

function value(node: SyntaxNode): Value | undefined {
  const { type, text } = node;
  if (/^(integer|float)_literal$/.test(type))
    return Number(text.replace(text.startsWith('0x') ? /_|[iu].*/g : /_|[iuf].*/g, ''));
  if (type === 'boolean_literal') return text === 'true';
  if (type === 'none') return null;
  return /^((raw_)?string|char)_literal$/.test(type) ? contentOf(node) : undefined;
}

/** An error is a value in Rust, so only a panic can be caught and dropped. */
function handler(node: SyntaxNode): Handler | null {
  const [guarded] = (lastOf(node) === 'catch_unwind' && call(node)?.args) || [];
  const { parent } = node;
  if (!guarded || !parent) return null;
  const isDropped =
    parent.type === 'expression_statement' ||
    parent.field('pattern')?.text === '_' ||
    /^(ok|unwrap_or(_default)?)$/.test(parent.field('field')?.text ?? '');
  return isDropped ? { guarded, body: null, error: null, catches: 'everything' } : null;
}

function parameters(definition: SyntaxNode): Parameter[] | null {
  if (defines(definition)?.kind !== 'function') return null;
  return (definition.field('parameters')?.children ?? []).flatMap((node): Parameter[] => {
    const name = node.field('pattern')?.text ?? 'self';
    return name === 'self' ? [] : [{ name, by: 'position', optional: false }];
  });
}

export const constructs: Constructs = {
  types: {
    name: ['identifier', 'field_identifier', 'type_identifier', 'self'],
    member: ['field_expression'],
    index: ['index_expression'],
    block: ['block'],
    function: ['function_item', 'closure_expression'],
    decorator: ['attribute_item'],
    return: ['return_statement', 'return_expression'],
    raise: ['raise_statement'],
    assert: [],
    jump: ['jump_statement'],
    pair: [],
    list: ['array_expression', 'vec_expression', 'tuple_expression'],
    computed: ['binary_expression'],
    text: ['string_content'],
  },
  chain,
  value,
  call,
  assignment(node) {
    const assigns = /^(assignment_expression|compound_assignment_expr)$/.test(node.type);
    const declares = /^(let_declaration|const_item|static_item)$/.test(node.type);
    if (!assigns && !declares) return null;
    const target = node.field('left') ?? node.field('pattern') ?? node.field('name');
    const value = node.field(assigns ? 'right' : 'value');
    return target && value ? { target, value, adds: node.type.startsWith('compound') } : null;
  },
  branch(node) {
    const roles = node.type === 'match_arm' ? ['pattern', 'value'] : ['condition', 'consequence'];
    const [condition, body] = roles.map((role) => node.field(role));
    return condition && body ? { condition, body } : null;
  },
  claim,
  assertion,
  isCheck: (node) =>
    node.type === 'expression_statement' &&
    /^(macro_invocation|(call|try|await)_expression)$/.test(ownParts(node)[0]?.type ?? ''),
  handler,
  parameters,
  followsProtocol: ({ parent }) =>
    parent?.parent?.type === 'trait_item' || parent?.parent?.field('trait') !== undefined,
  imports: importedBy,
  signature,
  checksNames: true,
  isPublic,
  exports,
  publicExports,
  importOf,
  testName: (id) =>
    id
      .replace(/ #\d+$/, '')
      .split('::')
      .slice(1)
      .join('.'),
  names: {
    network:
      /(^|\.)((TcpStream|UnixStream)\.connect\w*|(TcpListener|UdpSocket)\.bind)$|^(reqwest|ureq|isahc|attohttpc|hyper|curl)\.(.*\.)?(get|post|put|delete|request|agent|(Client|Agent|Easy)\.(new|builder))$/,
    subprocess: /(^|\.)process\.Command\.new$|^libc\.(system|fork|exec\w+|popen)$/,
    evaluation: /^(libloading\.Library\.new|libc\.dlopen)$/,
    asserts: ASSERTS,
    caller: /(^|\.)(Backtrace\.(capture|force_capture|new)|thread\.current\.name)$/,
    success: /^Ok$/,
    joinsPath: /^(join|push)$/,
    readsFile: /(^|\.)(include_str|include_bytes|read_to_string|fs\.read|File\.open)$/,
    writesFile: /(^|\.)(fs\.write|File\.create)$/,
    makesValue: /^([A-Z]|(new|from)$)/,
    special: /^(drop|fmt|default)$/,
    predicate:
      /(^|_)(is|has|can|should|are|ok|valid|match|matches|contains|eq|exists|check|verify)|(ed|able|_with)$|^(any|all)$/,
    replaces: /^replacen?$/,
    // The compiler checks what these give.
    transparent: RegExp(`^(derive|cfg|cfg_attr|${HINTS})$`),
    logs: /^((log|tracing)\.)?(trace|debug|info|warn|error)$/,
    prints: /^(e?print(ln)?|dbg)$/,
    accumulates: /^(fetch_(add|sub|or|xor)|swap|push|pop|insert)$/,
    identity: /^(len|as_ptr)$/,
    comparison: /^(eq|ne|lt|le|gt|ge)$/,
    inequality: /^ne$/,
    length: /^len$/,
    receiver: /^(self|Self)$/,
    metadata: /^(\w+_)?VERSION$/,
  },
};
