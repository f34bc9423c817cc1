import type { Constructs, Handler, Parameter } from '../constructs.js';
import type { SyntaxNode } from '../tree.js';
import { assertion, claim } from './claims.js';
import { importedBy } from './imports.js';
import { call, declarationsOf, dotted, FUNCTIONS, functionAround, specOf } from './nodes.js';
import { value } from './spelling.js';

const NOT_A_LIBRARY = /(^|\/)(internal|_?examples?|scripts?|tools|vendor)\//;

function branch(node: SyntaxNode): ReturnType<Constructs['branch']> {
  const isCase = node.type === 'expression_case';
  const condition = node.field(isCase ? 'value' : 'condition');
  const body = isCase ? node.all('statement_list')[0] : node.field('consequence');
  return condition && body ? { condition, body } : null;
}

/** A `recover`, or an `if err != nil` that goes on to report success. */
function handler(node: SyntaxNode): Handler | null {
  const found = branch(node);
  if (call(node)?.callee.text === 'recover') {
    const error = node.parent?.field('left')?.text ?? null;
    const tested = functionAround(node)
      ?.all('if_statement')
      .find(({ end }) => end > node.start);
    return {
      guarded: node,
      body: tested?.field('consequence') ?? null,
      error,
      catches: 'everything',
    };
  }
  const error = /^(err\w*) != nil$/.exec(found?.condition.text ?? '')?.[1];
  const last = found?.body.children.at(-1);
  if (!error || !found || last?.type !== 'return_statement' || last.children.at(-1)?.type !== 'nil')
    return null;
  const givesError = /\berror\)?$/.test(functionAround(node)?.field('result')?.text ?? '');
  return givesError
    ? { guarded: found.condition, body: found.body, error, catches: 'everything' }
    : null;
}

/** One for each name, so that `a, b int` is `a int, b int`. */
function declaredIn(list: SyntaxNode | undefined): { name: string; node: SyntaxNode }[] {
  const nodes = list?.type === 'parameter_list' ? list.children : list ? [list] : [];
  return nodes.flatMap((node) => {
    const names = node.type.endsWith('declaration')
      ? node.fields('name').map(({ text }) => text)
      : [];
    return (names.length > 0 ? names : ['_']).map((name) => ({ name, node }));
  });
}

const isVariadic = ({ node }: { node: SyntaxNode }): boolean => node.type.startsWith('variadic');

function parameters(definition: SyntaxNode): Parameter[] | null {
  const list = definition.field('parameters');
  if (!list) return null;
  return declaredIn(list).map((one) => ({
    name: one.name,
    by: isVariadic(one) ? 'other-positions' : 'position',
    optional: isVariadic(one),
  }));
}

const signature: Constructs['signature'] = (definition, roots) => {
  const aliases = roots
    .flatMap(declarationsOf)
    .map(specOf)
    .filter(({ type }) => type === 'type_alias');

  /** Without the names of parameters, and with each alias spelled out. */
  function spelled(node: SyntaxNode | undefined, seen: SyntaxNode[] = []): string {
    if (!node || node.type === 'struct_type') return '';
    const alias = aliases.find(
      (one) => one.field('name')?.text === node.text && !seen.includes(one),
    );
    if (alias) return spelled(alias.field('type'), [...seen, alias]);
    if (!node.field('parameters'))
      return (
        node.tokens
          .map((part) => spelled(part, seen))
          .join('')
          .replace('interface{}', 'any') || node.text
      );
    const typesIn = (role: string): string[] =>
      declaredIn(node.field(role))
        .filter((one) => !isVariadic(one))
        .map(({ node: one }) =>
          spelled((one.type.endsWith('declaration') && one.field('type')) || one, seen),
        );
    return `(${typesIn('parameters')}) (${typesIn('result')})`;
  }
  if (definition.field('parameters')) return spelled(definition);
  return definition.type === 'field_declaration' ? spelled(definition.field('type')) : '';
};

export const constructs: Constructs = {
  types: {
    name: ['identifier', 'field_identifier', 'type_identifier', 'package_identifier'],
    member: ['selector_expression'],
    index: ['index_expression'],
    block: ['block', 'statement_list'],
    function: FUNCTIONS,
    decorator: [],
    return: ['return_statement'],
    raise: ['raise_statement'],
    assert: [],
    jump: ['continue_statement', 'break_statement'],
    pair: ['keyed_element'],
    list: ['literal_value'],
    computed: ['binary_expression'],
    text: ['interpreted_string_literal_content', 'raw_string_literal_content'],
  },
  // Errors have no classes, so one is as good as another.
  chain: (node) => (node.parent?.type === 'raise_statement' ? ['error'] : dotted(node)),
  value,
  call,
  assignment(node) {
    const [counted] = /^(inc|dec)_statement$/.test(node.type) ? node.children : [];
    if (counted) return { target: counted, value: counted, adds: true };
    if (!/^(assignment_statement|short_var_declaration|(var|const)_spec)$/.test(node.type))
      return null;
    const [target, value] = [node.children[0], node.field('right') ?? node.field('value')];
    const adds = (node.field('operator')?.type ?? '=') !== '=';
    return target && value ? { target, value, adds } : null;
  },
  branch,
  claim,
  assertion,
  isCheck: ({ type }) => type === 'expression_statement' || type === 'defer_statement',
  handler,
  parameters,
  signature,
  // A method may serve an interface, and a file for some platforms must have what the others have.
  followsProtocol: ({ type, root }) =>
    type === 'method_declaration' || /^\/\/go:build /m.test(root.text),
  imports: importedBy,
  isPublic(root, path, name) {
    if (name !== undefined) return name.split('.').every((part) => /^\p{Lu}/u.test(part));
    const clause = root.children.find(({ type }) => type === 'package_clause');
    return clause?.children[0]?.text !== 'main' && !NOT_A_LIBRARY.test(path);
  },
  testName: (id) => id.slice(id.lastIndexOf('.') + 1).replace(/ #\d+$/, ''),
  names: {
    network:
      /^(net\/http\.((DefaultClient\.)?(Get|Head|Post|PostForm|Do)|NewRequest\w*|ListenAndServe\w*)|(net|crypto\/tls|net\/rpc|net\/smtp|google\.golang\.org\/grpc)\.(Dial\w*|Listen\w*|Lookup\w+|SendMail|NewClient))$/,
    subprocess:
      /^(os\/exec\.Command(Context)?|os\.StartProcess|syscall\.(Exec|ForkExec|StartProcess))$/,
    evaluation: /^plugin\.Open$/,
    caller: /^runtime(\.(Caller|Callers|Stack)|\/debug\.Stack)$/,
    readsFile: /\.(ReadFile|Open|ParseFile)$/,
    writesFile: /\.(WriteFile|Create)$/,
    prints: /^(fmt\.(Print|Fprint)\w*|print(ln)?)$/,
    logs: /(^|[./])(s|k|g)?log(ger|rus)?\.\w+$/i,
    joinsPath: /^Join$/,
    makesValue: /^(string|byte|rune|u?int\d*|float(32|64)|Date|Duration)$/,
    special: /^(String|Error)$/,
    // A condition can only be a boolean.
    predicate: /^/,
    accumulates: /^append$/,
    identity: /^len$/,
    comparison: /^(Equals?|Is)$/,
    metadata: /^(version|release)$/i,
  },
};
