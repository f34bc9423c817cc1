// What a statement defines. Functions and classes are often values that are assigned.
import type { Defined } from '../language.js';
import type { SyntaxNode } from '../tree.js';
import {
  assigned,
  cached,
  call,
  chain,
  declared,
  expressionOf,
  inner,
  isFunction,
  keyOf,
  linkBefore,
} from './nodes.js';
import { isInert } from './spelling.js';
import { testIn } from './titles.js';

const DECLARES =
  /^((abstract_)?class_declaration|internal_module|enum_declaration)$|function_declaration$/;

/** What follows `exports` or `module.exports` in a target; null for any other. */
export function exportedAs(target: SyntaxNode): string[] | null {
  const match = /^(?:module\.)?exports((?:\.[\w$]+)*)$/.exec(target.text);
  return match ? (match[1] ?? '').split('.').slice(1) : null;
}

function holdsMethods({ type, children }: SyntaxNode): boolean {
  return type === 'object' && children.some((one) => isFunction(inner(one.field('value') ?? one)));
}

/** The body of the function that wraps a module, or the object of functions that a module is. */
export const contentsOf = cached((statement): SyntaxNode | undefined => {
  const expression = statement.parent?.type === 'program' && expressionOf(statement);
  if (!expression) return undefined;
  const { targets, value } = assigned(expression);
  if (targets.length > 0)
    return targets.every((one) => exportedAs(one)?.length === 0) && holdsMethods(value)
      ? value
      : undefined;

  const { callee, args = [] } = call(inner(value.field('argument') ?? value)) ?? {};
  const called = callee && inner(linkBefore(callee) ?? callee);
  if (!called || !isFunction(called)) return undefined;
  // A universal module passes its code to a function that only exports it.
  const body = (args.map(inner).findLast(isFunction) ?? called).field('body');
  return body?.type === 'statement_block' ? body : undefined;
});

/** Whether the statements of a block are those of a module, a class or a group of tests. */
export const holdsDefinitions = cached((block): boolean => {
  if (block.type === 'program') return true;
  if (!/^(statement_block|(class|enum)_body|object)$/.test(block.type)) return false;
  const statement = block
    .ancestors()
    .find((node) => testIn(node) || (node.parent && holdsDefinitions(node.parent)));
  const defined = statement && defines(statement);
  const body = defined?.kind === 'class' ? defined.body : statement && contentsOf(statement);
  return body === block;
});

function named(name: string, value: SyntaxNode): Defined {
  if (isFunction(value)) return { kind: 'function', name, body: value.field('body') };
  if (/class(_declaration)?$|^(internal_module|enum_declaration)$/.test(value.type))
    return { kind: 'class', name, body: value.field('body') };
  return holdsMethods(value) ? { kind: 'class', name, body: value } : { kind: 'constant', name };
}

function ofAssignment(node: SyntaxNode): Defined | null {
  const { targets, value } = assigned(node);
  const [target] = targets;
  // That is an import, or passes one on.
  if (!target || /^require\s*\([^()]*\)[\w.]*$/.test(value.text)) return null;
  if (node.type === 'variable_declarator')
    return target.type === 'identifier' ? named(target.text, value) : null;

  const exported = exportedAs(target);
  const [name, member] = exported ?? chain(target).filter((part) => part !== 'prototype');
  const defined = named(name ?? value.field('name')?.text ?? 'default', value);
  if (exported && !member) {
    const isOwn = name
      ? value.type !== 'identifier'
      : defined.kind !== 'constant' && value.type !== 'object';
    return isOwn ? defined : null;
  }
  const path = /^[\w$]+(\.prototype)?(\.[\w$]+)$/.test(target.text);
  const receiver = target.all('identifier')[0];
  if (!path || !defined.body || exported) return null;
  return member ? { ...defined, name: member, receiver } : null;
}

export const defines = cached((statement): Defined | null => {
  const test = testIn(statement);
  if (test || !statement.parent || !holdsDefinitions(statement.parent)) return test;
  if (isInert(statement)) return null;
  const node = expressionOf(statement) ?? inner(declared(statement));

  if (DECLARES.test(node.type) || node.type === 'method_definition')
    return named(keyOf(node), node);
  if (statement.parent.type === 'enum_body') return { kind: 'constant', name: keyOf(node) };
  if (/^(pair|(public_)?field_definition)$/.test(node.type))
    return named(keyOf(node), inner(node.field('value') ?? node));
  if (/^(lexical|variable)_declaration$/.test(node.type))
    return node.children[0] && !node.children[1] ? ofAssignment(node.children[0]) : null;
  if (node.type === 'assignment_expression') return ofAssignment(node);
  const isDefault = statement.type === 'export_statement' && statement.field('value');
  return isDefault && node.type !== 'identifier' ? named('default', node) : null;
});
