// Which docstrings and annotations a Python program cannot act on.
import type { SyntaxNode } from '../tree.js';
import { decoratorsOf, defines, dotted, scopeOf } from './nodes.js';

/** Any other decorator may read annotations, as `singledispatch`, FastAPI and Typer do. */
export const IGNORES_ANNOTATIONS = new Set([
  ...['staticmethod', 'classmethod', 'property', 'setter', 'getter', 'deleter', 'abstractmethod'],
  ...['cache', 'lru_cache', 'cached_property', 'wraps', 'total_ordering', 'final', 'override'],
  ...['contextmanager', 'asynccontextmanager', 'overload', 'fixture', 'parametrize'],
]);
/** Any other base may make fields of annotations, as `NamedTuple` and pydantic's do. */
const PLAIN_BASE = /^(object|ABC|Generic|Protocol|TestCase|\w*(Exception|Error|Warning))$/;

export function isPlain(definition: SyntaxNode): boolean {
  const last = (node: SyntaxNode): string => dotted(node).at(-1) ?? '';
  const isPlainBase = (base: SyntaxNode): boolean => {
    const above = definition
      .ancestors()
      .at(-1)
      ?.children.filter(({ end }) => end <= definition.start);
    const own = above?.findLast((node) => defines(node)?.name === dotted(base).join('.'));
    if (!own) return PLAIN_BASE.test(last(base));
    return defines(own)?.kind === 'class' && isPlain(own.field('definition') ?? own);
  };
  return (
    decoratorsOf(definition).every((decorator) => IGNORES_ANNOTATIONS.has(last(decorator))) &&
    (definition.field('superclasses')?.children ?? []).every(isPlainBase)
  );
}

function isInertAnnotation(annotation: SyntaxNode): boolean {
  const scope = scopeOf(annotation);
  const ofVariable = annotation.parent?.type === 'assignment';
  return !scope || (ofVariable && scope.type === 'function_definition') || isPlain(scope);
}

/** Whether the file reads this docstring, as a program that uses docopt does. */
function isRead(docstring: SyntaxNode): boolean {
  const root = docstring.ancestors().at(-1);
  if (!root?.text.includes('__doc__')) return false;
  const owner = scopeOf(docstring)?.field('name')?.text;
  return root.all('identifier').some(({ text, role, parent }) => {
    if (text !== '__doc__') return false;
    if (role !== 'attribute') return owner === undefined;
    return owner !== undefined && dotted(parent?.field('object')).at(-1) === owner;
  });
}

function isInertStatement(statement: SyntaxNode): boolean {
  const [only, ...others] = statement.children;
  if (!only || others.length > 0) return false;
  if (only.type === 'ellipsis') return true;
  if (only.type === 'assignment')
    return !only.field('right') && isInertAnnotation(only.children[1] ?? only);
  const isText =
    /^(concatenated_)?string$/.test(only.type) && only.all('interpolation').length === 0;
  return isText && !(statement.parent?.children[0] === statement && isRead(statement));
}

function isForTypeCheckers(branch: SyntaxNode): boolean {
  if (dotted(branch.field('condition')).at(-1) !== 'TYPE_CHECKING') return false;
  const isSet = /TYPE_CHECKING\s*=(?!\s*False)/.test(branch.ancestors().at(-1)?.text ?? '');
  return !isSet && !branch.field('alternative');
}

export function isInert(node: SyntaxNode): boolean {
  if (node.type === 'expression_statement') return isInertStatement(node);
  if (node.type === 'pass_statement' || node.type === 'future_import_statement') return true;
  if (node.type === 'if_statement') return isForTypeCheckers(node);
  const isAnnotation =
    node.type === 'type' && (node.role === 'type' || node.role === 'return_type');
  return isAnnotation && isInertAnnotation(node);
}
