import { normalForm } from '../normal-form.js';
import type { Use } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import type { Module, Statement } from './module.js';

/** How the names in a form are written; undefined for the way that the code has them. */
export type Spelling = (use: Use) => string | undefined;

export const asWritten: Spelling = () => undefined;

/** The normal form of a node, without the blocks under it. */
export function formOf(
  node: SyntaxNode,
  { language, names, isTest }: Module,
  spell: Spelling,
): string {
  const { receiver } = language.constructs.names;
  return normalForm(node, language, (part) => {
    if (part !== node && language.structure.isBlock(part)) return '';
    const use = names.uses.get(part);
    const name = use && spell(use);
    const spelled = name && use?.key ? `(pair "${use.key}" ${name})` : name;
    if (!isTest || !part.parent) return spelled;
    // A test is the same in a class and outside one, where its name stands for something else.
    if (part.parent.role === 'parameters' && receiver?.test(part.text)) return '';
    return spelled && part.role === 'name' && language.defines(part.parent) ? part.type : spelled;
  });
}

export function headerOf({ node, module }: Statement, spell: Spelling): string {
  return formOf(node, module, spell);
}

/** The same for two pieces of code that differ only in the names that they use. */
export function shapeOf(node: SyntaxNode, { language, names }: Module): string {
  return normalForm(node, language, (part) => (names.uses.has(part) ? '_' : undefined));
}

/** Numbers the local variables as they come, so that their names make no difference. */
export function withNumberedLocals(spell: Spelling): Spelling {
  const numbers = new Map<string, number>();
  return (use) => {
    if (use.kind !== 'local') return spell(use);
    if (!numbers.has(use.variable)) numbers.set(use.variable, numbers.size);
    return `$${numbers.get(use.variable)}`;
  };
}

/** The names, values, operators and keywords of a form. */
export function tokensOf(form: string): string[] {
  const all = form.match(/b?"(?:\\.|[^"\\])*"|\(\w+|[^\s()"]+/g) ?? [];
  return all.filter((token) => !token.startsWith('('));
}

export function isSubsequence(part: string[], whole: string[]): boolean {
  return whole.reduce((at, token) => (token === part[at] ? at + 1 : at), 0) === part.length;
}
