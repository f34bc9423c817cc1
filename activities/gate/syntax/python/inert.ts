// Which docstrings and annotations a Python program cannot act on.
import type { SyntaxNode } from '../tree.js';
import { decoratorsOf, defines, dotted, lastOf, scopeOf } from './nodes.js';

/** Any other decorator may read annotations, as `singledispatch`, FastAPI and Typer do. */
const IGNORES_ANNOTATIONS = new Set([
  ...['staticmethod', 'classmethod', 'property', 'setter', 'getter', 'deleter', 'abstractmethod'],
  ...['cache', 'lru_cache', 'cached_property', 'wraps', 'total_ordering', 'final', 'override'],
  ...['contextmanager', 'asynccontextmanager', 'overload', 'fixture', 'parametrize'],
]);
const FOR_TESTS = /^(pytest\.)?mark\.|^(unittest\.)?(mock\.)?(patch|skip|skipIf|skipUnless)\b/;
/** Any other base may make fields of annotations, as `NamedTuple` and pydantic's do. */
const PLAIN_BASE = /^(object|ABC|Generic|Protocol|TestCase|\w*(Exception|Error|Warning))$/;
/** In a file with one of these, the types of a dataclass's fields may be read too. */
const READS_FIELDS = /\b(fields\(|get_type_hints|__annotations__|pydantic)/;

export function ignoresAnnotations(decorator: SyntaxNode): boolean {
  return IGNORES_ANNOTATIONS.has(lastOf(decorator)) || FOR_TESTS.test(dotted(decorator).join('.'));
}

/** Whether its decorators and those of its bases all pass, and the bases do nothing else. */
export function isPlain(definition: SyntaxNode, passes = ignoresAnnotations): boolean {
  const isPlainBase = (base: SyntaxNode): boolean => {
    const above = definition.root.children.filter(({ end }) => end <= definition.start);
    const own = above.findLast((node) => defines(node)?.name === dotted(base).join('.'));
    if (!own) return PLAIN_BASE.test(lastOf(base));
    return defines(own)?.kind === 'class' && isPlain(own.field('definition') ?? own, passes);
  };
  return (
    decoratorsOf(definition).every(passes) &&
    (definition.field('superclasses')?.children ?? []).every(isPlainBase)
  );
}

/** All that a dataclass takes from an annotation. Null for an assignment of any other class. */
export function fieldKindOf(assignment: SyntaxNode): string | null {
  const scope = scopeOf(assignment);
  if (scope?.type !== 'class_definition' || isPlain(scope)) return null;
  const isDataclass = isPlain(scope, (decorator) => lastOf(decorator) === 'dataclass');
  if (!isDataclass || READS_FIELDS.test(scope.root.text)) return null;
  return /ClassVar|InitVar|KW_ONLY/.exec(assignment.field('type')?.text ?? '')?.[0] ?? 'field';
}

function isInertAnnotation(annotation: SyntaxNode): boolean {
  const scope = scopeOf(annotation);
  const ofVariable = annotation.parent?.type === 'assignment';
  return !scope || (ofVariable && scope.type === 'function_definition') || isPlain(scope);
}

/** Whether the file reads this docstring, as a program that uses docopt does. */
function isRead(docstring: SyntaxNode): boolean {
  const { root } = docstring;
  if (!root.text.includes('__doc__')) return false;
  const owner = scopeOf(docstring)?.field('name')?.text;
  return root.all('identifier').some(({ text, role, parent }) => {
    if (text !== '__doc__') return false;
    if (role !== 'attribute') return owner === undefined;
    return owner !== undefined && lastOf(parent?.field('object')) === owner;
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
  if (lastOf(branch.field('condition')) !== 'TYPE_CHECKING') return false;
  const isSet = /TYPE_CHECKING\s*=(?!\s*False)/.test(branch.root.text);
  return !isSet && !branch.field('alternative');
}

export function isInert(node: SyntaxNode): boolean {
  if (node.type === 'expression_statement') return isInertStatement(node);
  if (node.type === 'pass_statement' || node.type === 'future_import_statement') return true;
  if (node.type === 'if_statement') return isForTypeCheckers(node);
  const isAnnotation =
    node.type === 'type' && (node.role === 'type' || node.role === 'return_type');
  const isOfField = isAnnotation && node.parent?.type === 'assignment' && fieldKindOf(node.parent);
  return isAnnotation && (Boolean(isOfField) || isInertAnnotation(node));
}
