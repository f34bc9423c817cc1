import type { Constructs, Handler, Parameter, Value } from '../constructs.js';
import type { SyntaxNode } from '../tree.js';
import { ASSERTS, assertion, call, claim } from './claims.js';
import { indexOf, isPublic } from './exports.js';
import { importedBy } from './imports.js';
import { decoratorsOf, dotted, scopeOf } from './nodes.js';
import { contentOf } from './spelling.js';

const CONSTANTS: Record<string, Value> = { true: true, false: false, none: null };

function value(node: SyntaxNode): Value | undefined {
  if (/^(integer|float)$/.test(node.type)) return Number(node.text.replaceAll('_', ''));
  if (!/^(concatenated_)?string$/.test(node.type)) return CONSTANTS[node.type];
  return node.all('interpolation').length > 0 ? undefined : contentOf(node);
}

function branch(node: SyntaxNode): ReturnType<Constructs['branch']> {
  const [first, second] = node.children;
  if (node.type === 'conditional_expression')
    return first && second ? { condition: second, body: first } : null;
  const body = node.field('consequence');
  return first && body ? { condition: first, body } : null;
}

function caught(types: SyntaxNode[]): Handler['catches'] {
  const names = types.flatMap((type) => type.all('identifier')).map(({ text }) => text);
  if (types.length === 0 || names.some((name) => /^(Base)?Exception$/.test(name)))
    return 'everything';
  return names.includes('AssertionError') ? 'assertions' : 'some';
}

function handler(node: SyntaxNode): Handler | null {
  const [guarded, body] = [node.parent?.field('body'), node.children.at(-1) ?? null];
  if (guarded && node.type === 'except_clause') {
    const types = node.fields('value');
    const error = types[0]?.field('alias')?.text ?? null;
    return { guarded, body, error, catches: caught(types) };
  }
  // A `return` in `finally` discards whatever was raised.
  if (
    guarded &&
    node.type === 'finally_clause' &&
    body?.children.at(-1)?.type === 'return_statement'
  )
    return { guarded, body, error: null, catches: 'everything' };

  const suppress = node.type === 'with_item' ? call(node.children[0] ?? node) : null;
  const block = node.parent?.parent?.field('body');
  if (!suppress || !block || dotted(suppress.callee).at(-1) !== 'suppress') return null;
  return { guarded: block, body: null, error: null, catches: caught(suppress.args) };
}

function parameters(definition: SyntaxNode): Parameter[] | null {
  const inner = definition.field('definition') ?? definition;
  const listed = (inner.children[0]?.field('right') ?? inner).field('parameters')?.children;
  if (!listed) return null;

  const slash = listed.findIndex(({ type }) => type === 'positional_separator');
  const star = listed.findIndex(({ text }) => text.startsWith('*'));
  const all = listed.flatMap((node, index): Parameter[] => {
    const name = node.all('identifier')[0]?.text;
    if (!name) return [];
    if (node.text.startsWith('*')) {
      const by = node.text.startsWith('**') ? 'other-keywords' : 'other-positions';
      return [{ name, by, optional: true }];
    }
    const isPositional = index < slash || /^_/.test(name);
    const by = star >= 0 && index > star ? 'keyword' : isPositional ? 'position' : 'either';
    const fallback = node.field('value');
    return [{ name, by, optional: fallback !== undefined, fallback }];
  });
  const isStatic = decoratorsOf(inner).some(({ text }) => text === '@staticmethod');
  const hasReceiver = scopeOf(inner)?.type === 'class_definition' && !isStatic;
  return hasReceiver && all[0]?.by !== 'other-positions' ? all.slice(1) : all;
}

function followsProtocol(definition: SyntaxNode): boolean {
  const inner = definition.field('definition') ?? definition;
  const bases = (inner.type === 'class_definition' ? inner : scopeOf(inner))?.field('superclasses');
  return (
    (bases?.children ?? []).some(({ text }) => text !== 'object') ||
    decoratorsOf(inner).some(({ text }) => !/^@(static|class)method$/.test(text))
  );
}

function isCheck(node: SyntaxNode): boolean {
  if (node.type === 'expression_statement')
    return /^(call|await)$/.test(node.children[0]?.type ?? '');
  return /^(assert_statement|decorator)$/.test(node.type);
}

export const constructs: Constructs = {
  types: {
    name: ['identifier'],
    member: ['attribute'],
    index: ['subscript'],
    block: ['block', 'decorated_definition'],
    function: ['function_definition', 'lambda'],
    decorator: ['decorator'],
    return: ['return_statement', 'yield'],
    raise: ['raise_statement'],
    assert: ['assert_statement'],
    jump: ['continue_statement', 'break_statement'],
    pair: ['pair'],
    list: ['list', 'tuple', 'set', 'dictionary', 'list_comprehension', 'dictionary_comprehension'],
    computed: ['binary_operator', 'string'],
    text: ['string_content'],
  },
  chain: dotted,
  value,
  call,
  assignment(node) {
    const [target, value] = [node.field('left'), node.field('right')];
    if (!target || !value || !node.type.endsWith('assignment')) return null;
    return { target, value, adds: node.type === 'augmented_assignment' };
  },
  branch,
  claim,
  joiners: { all: 'and', any: 'or' },
  assertion,
  isCheck,
  handler,
  parameters,
  followsProtocol,
  imports: importedBy,
  isPublic,
  indexOf,
  testName: (id) => id.replace(/\[.*/s, '').split('::').slice(1).join('.'),
  names: {
    network:
      /^(urllib\.request\.(urlopen|urlretrieve|build_opener)|http\.client\.HTTPS?Connection|socket\.(socket|create_connection|gethostbyname|getaddrinfo)|asyncio\.open_connection|(requests|httpx|aiohttp|urllib3)\.(get|post|put|patch|delete|head|request|stream|[sS]ession|\w*Client(Session)?|PoolManager)|(smtp|ftp|imap|pop|telnet)lib\.[A-Z]{3}\w*|xmlrpc\.client\.ServerProxy|websockets?\.\w*connect\w*|webbrowser\.open\w*|boto3\.(client|resource)|paramiko\.SSHClient|logging\.handlers\.(HTTP|Socket|Datagram|SMTP)Handler)$/,
    subprocess:
      /^(subprocess\.(run|call|check_\w+|Popen|get\w*output)|os\.(system|popen|startfile|fork\w*|exec[lv]\w*|(posix_)?spawn\w*)|asyncio\.create_subprocess_\w+|pty\.spawn|pexpect\.(run|spawn))$/,
    evaluation:
      /^((builtins\.)?(eval|exec)|__import__\.[\w.]+|runpy\.run_\w+|(pickle|marshal|dill)\.loads?|yaml\.unsafe_load|ctypes\.CDLL)$/,
    caller:
      /^(sys\.(_getframe|_current_frames)|inspect\.(stack|currentframe|getouterframes)|traceback\.(extract|format|walk)_stack)$/,
    sourceText:
      /^(inspect\.(getsource(lines)?|findsource)|linecache\.\w+|dis\.\w+)$|\.__code__\.co_(consts|names|code|varnames)$/,
    readsFile: /(^|\.)(open|read|read_text|read_bytes|readlines)$/,
    asserts: ASSERTS,
    skips: /^(skip|xfail|skipTest|importorskip)$/,
    prints: /^print$/,
    writesFile: /(^|\.)write\w*$/,
    moduleFile: /\.__file__$/,
    findsFolder: /\b(parents?|dirname|with_name)\b/,
    joinsPath: /^(join|joinpath|Path|with_name)$/,
    makesValue: /^([A-Z]|(date|time|datetime|timedelta|bytes|frozenset|approx)$)/,
    makesNames: /^(__getattr__|globals|setattr|vars|locals)$/,
    receiver: /^(self|cls|super|__class__)$/,
    special: /^__\w+__$/,
    logs: /^(warnings\.warn|traceback\.print_\w+)$|(^|[._])log(ger|ging)?\.\w+$/i,
    predicate:
      /(^|_)(is|has|can|should|are|ok|valid|match|contains|compare|equal|exists|supports|check|verify)|(ed|able|match|swith)$|^(any|all|bool|search)$/i,
    replaces: /^(replace|sub)$/,
    transparent: /cache|memo|^(overload|override|final|staticmethod|wraps)$/,
    accumulates: /^(add|append|appendleft|insert|pop|popleft|next)$/,
    identity: /^(id|len)$/,
    comparison: /^__(eq|ne|lt|le|gt|ge|contains|instancecheck)__$/,
    inequality: /^__ne__$/,
    length: /^__len__$/,
    inventsMock: /(patch(\.object)? create=True|setattr raising=False)$/,
    metadata:
      /^(__(all|slots|author\w*|copyright|date|email|license|url|title)__|_*(version|release)(_(info|tuple|string|date))?_*)$/i,
  },
};
