import type { Node } from 'web-tree-sitter';

/** Lines that can only be compared as text. */
export interface Misparsed {
  /** The line of the error, or of the first one inside it. */
  line: number;
  text: string;
}

function errorsUnder(node: Node): Node[] {
  if (!node.hasError) return [];
  const below = node.isError ? [] : node.children.flatMap(errorsUnder);
  return below.length > 0 ? below : [node];
}

/** Whether an error lies inside one line of an expression, and leaves the blocks around it in place. */
function isContained({ parent, startPosition, endPosition }: Node): boolean {
  return (
    startPosition.row === endPosition.row &&
    Boolean(parent?.parent) &&
    parent?.startPosition.row === parent?.endPosition.row &&
    !/block|body|definition|statement/.test(parent?.type ?? '')
  );
}

/** Any other error takes its top-level statement along, and all up to the next one that is sound. */
export function misparsedIn(root: Node, source: string): Misparsed[] {
  if (!root.hasError) return [];
  const lines = source.split(/\r?\n/);
  const tops = root.namedChildren.filter(({ type }) => !type.endsWith('comment'));
  const starts = tops.filter(({ startPosition }) => startPosition.column === 0);

  return errorsUnder(root).map((error) => {
    const [first, last] = [error.startPosition.row, error.endPosition.row];
    const within = (from: number, to: number): Misparsed => ({
      line: (error.descendantsOfType('ERROR')[1] ?? error).startPosition.row + 1,
      text: lines
        .slice(from, to + 1)
        .join('\n')
        .trimEnd(),
    });
    if (isContained(error)) return within(first, last);

    const from = starts.findLast((top) => top.startPosition.row <= first && !top.isError);
    const next = starts.find((top) => top.startPosition.row > last && !top.hasError);
    const end = tops.findLast((top) => !next || top.startIndex < next.startIndex);
    // A sound statement before an error at the top is not part of it, unless the error is indented.
    const isOwn = error.parent?.id === root.id && error.startPosition.column === 0;
    return within(
      isOwn ? first : (from?.startPosition.row ?? 0),
      Math.max(last, end?.endPosition.row ?? 0),
    );
  });
}
