// Go refuses an import or a variable that nothing uses.
import { groupBy } from '../../../../rules/group-by.js';
import { type Edit, replacing } from '../edit.js';
import type { Language } from '../language.js';
import type { SyntaxNode } from '../tree.js';
import { importedBy } from './imports.js';
import { localsIn, qualifiersIn } from './names.js';

function repairs(root: SyntaxNode, edits: Edit[]): Edit[] {
  const isEdited = (node: SyntaxNode): boolean =>
    edits.some(({ start, end }) => start <= node.start && node.end <= end);

  // What the new text mentions may be a variable, or in a string, and then the compiler will say so.
  const qualifiers = groupBy(qualifiersIn(root), ({ text }) => text);
  const imports = root.all('import_spec').filter((spec) => {
    const name = importedBy(spec)[0]?.name ?? '';
    const isKept = (): boolean => edits.some(({ text }) => RegExp(`\\b${name}\\.`).test(text));
    return qualifiers.get(name)?.every(isEdited) && !isEdited(spec) && !isKept();
  });

  const variables = [...localsIn(root)].flatMap(([use, declared]) =>
    isEdited(use) && !isEdited(declared) && declared.type === 'identifier' ? declared : [],
  );
  const reads = [...new Set(variables)].flatMap(({ text, parent }): Edit[] => {
    const statement = parent?.type === 'var_spec' ? parent.parent : parent;
    const isInBlock = /^(block|statement_list)$/.test(statement?.parent?.type ?? '');
    // One that an `if` or a `for` declares is read at the start of its block.
    const owner = statement?.parent?.type === 'for_clause' ? statement.parent : statement;
    const block = owner?.parent?.field('consequence') ?? owner?.parent?.field('body');
    if (isInBlock && statement?.type.endsWith('declaration'))
      return [{ start: statement.end, end: statement.end, text: `; _ = ${text}` }];
    return block && !isInBlock
      ? [{ start: block.start + 1, end: block.start + 1, text: `_ = ${text};` }]
      : [];
  });
  return [...imports.map((spec) => replacing(spec, `_ ${spec.field('path')?.text}`)), ...reads];
}

export const leftovers: Language['leftovers'] = {
  repairs,
  error: /not used|undefined: |redeclared|no new variables|syntax error/,
};
