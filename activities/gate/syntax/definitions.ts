import type { ParsedFile } from './parse.js';
import type { SyntaxNode } from './tree.js';

export interface Definition {
  kind: 'function' | 'method' | 'class' | 'constant';
  name: string;
  /** With the classes around it, as in `Cart.total`. Not unique: a property and its setter share one. */
  qualifiedName: string;
  /** With its decorators. `start` and `end` give its range in the text. */
  node: SyntaxNode;
  body?: SyntaxNode;
  /** The class that it is a member of. */
  owner: Definition | null;
}

/** Stands for a class that may be defined in another file. */
function classNamed(node: SyntaxNode): Definition {
  return { kind: 'class', name: node.text, qualifiedName: node.text, node, owner: null };
}

/** In the order of the text. What is local to a function is part of that function. */
export function definitions({ root, language }: ParsedFile): Definition[] {
  function under(parent: SyntaxNode, around: Definition | null): Definition[] {
    return parent.children.flatMap((node) => {
      const defined = language.defines(node);
      if (!defined) return under(node, around);

      const { name, body, receiver } = defined;
      const owner = receiver ? classNamed(receiver) : around;
      const kind = owner && defined.kind === 'function' ? 'method' : defined.kind;
      const qualifiedName = owner ? `${owner.qualifiedName}.${name}` : name;
      const definition: Definition = { kind, name, qualifiedName, node, body, owner };
      return [definition, ...(kind === 'class' && body ? under(body, definition) : [])];
    });
  }
  return under(root, null);
}
