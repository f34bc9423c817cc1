// The ways of writing JavaScript that mean the same, and the types, which are erased before it runs.
import type { SyntaxNode } from '../tree.js';
import {
  cached,
  declared,
  expressionOf,
  hasToken,
  isDeclarationFile,
  isTypeScript,
  textOf,
} from './nodes.js';

const TYPE =
  /_annotation$|_signature$|^(type_(arguments|parameters|alias_declaration)|(interface|ambient)_declaration|implements_clause|override_modifier|abstract|export)$/;
const OF_TYPE = /^(as|satisfies|non_null)_expression$/;
const MEMBER = /_parameter$|^(public_field_definition|method_definition|variable_declarator)$/;

/** A decorator may be handed the types of what it decorates, as for dependency injection. */
function isReflected(annotation: SyntaxNode): boolean {
  const around = annotation.ancestors();
  const end = around.findIndex(({ type }) => /^(class_body|statement_block)$/.test(type));
  if (around[end]?.type !== 'class_body') return false;
  const isConstructor = around[end - 1]?.field('name')?.text === 'constructor';
  return around.slice(0, isConstructor ? end + 3 : end).some((node) => hasToken(node, 'decorator'));
}

function isType(node: SyntaxNode): boolean {
  const { type, parent } = node;
  if (!parent) return false;
  if (TYPE.test(type)) return !(type === 'type_annotation' && isReflected(node));
  if (OF_TYPE.test(parent.type)) return node !== parent.tokens[0];
  if (/^(\?|!|readonly|accessibility_modifier)$/.test(type)) {
    // On a parameter, a modifier makes a field of it.
    return MEMBER.test(parent.type) && !(type.length > 1 && parent.type.endsWith('_parameter'));
  }
  if (type === 'required_parameter') return node.field('pattern')?.type === 'this';
  if (type === 'class_heritage') return node.children.every(isType);
  if (type === 'public_field_definition')
    return hasToken(node, 'declare') || hasToken(node, 'abstract');
  if (type === 'internal_module') return node.field('body')?.children.every(isType) ?? true;
  if (type === 'expression_statement')
    return expressionOf(node)?.type === 'internal_module' && node.children.every(isType);
  if (!/^(im|ex)port_(statement|specifier)$/.test(type)) return false;
  return hasToken(node, 'type') || (type === 'export_statement' && isType(declared(node)));
}

/** The names that a file uses outside its imports and its types. JSX uses `React` unseen. */
const valuesIn = cached((root) => {
  const code = root.walk((node) => node.type !== 'import_statement' && !isType(node));
  const names = code.filter(({ type }) => /^(type_|shorthand_property_)?identifier$/.test(type));
  return new Set([
    ...names.map(({ text }) => text),
    ...(root.role === '.tsx' ? ['React', 'h'] : []),
  ]);
});

/** TypeScript also drops an import that is used only as a type. */
export function isInert(node: SyntaxNode): boolean {
  if (node.parent?.type === 'program' && isDeclarationFile(node)) return true;
  if (isType(node)) return true;
  if (!/^import_(statement|specifier)$/.test(node.type) || !isTypeScript(node)) return false;
  const names = node
    .walk((part) => !isType(part))
    .filter(
      ({ type, role, parent }) =>
        type === 'identifier' && !(role === 'name' && parent?.field('alias')),
    );
  const isBare = node.type === 'import_statement' && node.children[0]?.type === 'string';
  return !isBare && names.every(({ text }) => !valuesIn(node.root).has(text));
}

const PUNCTUATION = new Set(['(', ')', '{', '}', ':', ';', 'empty_statement']);

export function isLayout(node: SyntaxNode): boolean {
  const { type, parent } = node;
  // The order of the parts is all that tells `for (a;;)` from `for (;a;)`, and `[, a]` from `[a]`.
  if (parent?.type === 'for_statement') return /^[()]$/.test(type);
  if (type === ',')
    return !/^[,[]$/.test(parent?.tokens[parent.tokens.indexOf(node) - 1]?.type ?? '');
  if (type === '|') return parent?.tokens[0] === node;
  if (type === 'arguments') return parent?.type === 'new_expression' && node.children.length === 0;
  return PUNCTUATION.has(type) || (type === 'jsx_expression' && node.children.length === 0);
}

const TYPES: Record<string, string | null> = {
  ...{ parenthesized_expression: null, as_expression: null, satisfies_expression: null },
  ...{ non_null_expression: null, type_assertion: null, export_statement: null, decorated: null },
  ...{ required_parameter: null, optional_parameter: null, assignment_pattern: null },
  ...{ extends_clause: null, pair_pattern: 'pair', public_field_definition: 'field_definition' },
  ...{ abstract_class_declaration: 'class_declaration', union_type: null },
};

export function comparedAs({ type }: SyntaxNode): string | null {
  const same = TYPES[type];
  return same === undefined ? type : same;
}

export function literal(node: SyntaxNode): string | null {
  const { type, role } = node;
  if (type === 'number') {
    const digits = node.text.toLowerCase().replaceAll('_', '');
    return digits.endsWith('n') ? digits : String(Number(digits));
  }
  if (type === 'regex') return `(regex ${JSON.stringify(node.text)})`;
  if (type.startsWith('shorthand_property_')) return `(pair "${node.text}" ${node.text})`;
  if (type === 'jsx_text') {
    const text = node.text.replace(/^\s*\n\s*|\s*\n\s*$/g, '').replace(/\s*\n\s*/g, ' ');
    return text && JSON.stringify(text);
  }
  if (type === 'string_fragment' || (type === 'property_identifier' && role === 'key'))
    return JSON.stringify(node.text.replace(/\r\n?/g, '\n'));
  // A tag sees a template's escapes.
  const text = role === 'arguments' ? undefined : textOf(node);
  return text === undefined ? null : JSON.stringify(text);
}
