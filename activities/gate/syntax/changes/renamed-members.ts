// An attribute may share its name with a renamed method, and belong to something else.
import type { SyntaxNode } from '../tree.js';
import { headerPartsOf, idOf, lineage, type Statement } from './module.js';
import type { Moves } from './moves.js';

/** The dotted names of the classes that an attribute is known to be looked up in. */
function ownersOf(attribute: SyntaxNode, statement: Statement): string[] {
  const { module, parent } = statement;
  const { constructs } = module.language;
  const around = lineage(parent).find(
    ({ node }) => module.language.defines(node)?.kind === 'class',
  );
  const own = around?.definition ? [idOf(module, around.definition)] : [];

  const access = attribute.parent;
  const object = access && constructs.types.member.includes(access.type) && access.children[0];
  // A bare name is one of the class body's own.
  if (!object || object === attribute)
    return constructs.types.name.includes(attribute.type) ? own : [];
  if (constructs.names.receiver?.test(object.text)) return own;
  const made = module.names.uses.get(constructs.call(object)?.callee ?? object);
  return made?.kind === 'global' ? made.targets : [];
}

/** Whether following the renames in an old statement takes a guess at the class of an object. */
export function guessesOwner(
  statement: Statement,
  moves: Moves,
  follow: (name: string) => string,
): boolean {
  const { module } = statement;
  const isGuess = (name: string): boolean => moves.isGuess(follow(name));
  return headerPartsOf(statement).some((part) => {
    const use = module.names.uses.get(part);
    if (use?.kind === 'global') return use.targets.some(isGuess);
    if (use?.kind !== 'member' || moves.member(use.name) === use.name) return false;
    // In `a.b.c`, the whole chain stands for `b`.
    if (part.ancestors().some((above) => module.names.uses.has(above))) return false;
    const owners = ownersOf(part, statement);
    return owners.length === 0 || owners.some((owner) => isGuess(`${owner}.${use.name}`));
  });
}
