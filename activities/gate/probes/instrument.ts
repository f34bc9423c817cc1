import type { Part, Watch } from '../../../rules/gate/outcomes.js';
import { sha256 } from '../../../system/sha256.js';
import { type Edit, edited } from '../syntax/edit.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { Probing, Wrap } from '../syntax/probing.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { statementsOf } from './source.js';

/** A file with probes, and what each of their ids stands for. */
export interface Instrumented {
  text: string;
  /** Null if the file does not report that it loads. */
  loadingId: string | null;
  /** A declaration has no id. */
  statements: { line: number; id: string | null }[];
  parts: (Omit<Part, 'tests'> & { id: string })[];
  /** The lines of watched statements that could not take a probe. */
  unwatched: number[];
}

/** Wraps nest as their nodes do. Of two around one node, the earlier is outside. */
function editsFor(wraps: Wrap[]): Edit[] {
  const at = (offset: number, text: string): Edit => ({ start: offset, end: offset, text });
  const outerFirst = wraps.toSorted(
    (a, b) => a.node.start - b.node.start || b.node.end - a.node.end,
  );
  return [
    ...outerFirst.toReversed().map(({ node, after }) => at(node.end, after)),
    ...outerFirst.map(({ node, before }) => at(node.start, before)),
  ];
}

function spanOf({ start, end, line, endLine }: SyntaxNode, text: string): Part['span'] {
  const column = (offset: number): number =>
    Buffer.byteLength(text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset));
  return [line, column(start), endLine, column(end)];
}

/** The text depends only on the arguments, so a compiler's cache can serve it again. */
export function instrument(
  file: ParsedFile,
  probing: Probing,
  watch: Watch[string],
  log: string,
): Instrumented {
  const { path, root, text } = file;
  const fileId = sha256(path).slice(0, 8);
  const wraps: Wrap[] = [];
  const found: Omit<Instrumented, 'text' | 'loadingId'> = {
    statements: [],
    parts: [],
    unwatched: [],
  };
  const nextId = (): string => `${fileId}:${wraps.length}`;

  function addPart(kind: Part['kind'], node: SyntaxNode, line: number): void {
    const id = nextId();
    const wrap = kind === 'branch' ? probing.branch(node, id) : probing.statement(node, id);
    if (!wrap || wrap === 'loaded') return;
    wraps.push(wrap);
    found.parts.push({ kind, line, span: spanOf(node, text), id });
  }

  for (const { node, line, header, isInTests } of statementsOf(file)) {
    if (watch === 'assertions' || isInTests) {
      if (probing.isAssertion(node)) addPart('assertion', node, line);
      continue;
    }
    if (watch && !watch.includes(line)) continue;

    const id = nextId();
    const wrap = probing.statement(node, id);
    if (!wrap) {
      found.unwatched.push(line);
      continue;
    }
    if (wrap !== 'loaded') wraps.push(wrap);
    // A line counts by its first statement, so the body in `if (a) return;` is a branch of it.
    const last = found.statements.at(-1);
    if (last?.line !== line) found.statements.push({ line, id: wrap === 'loaded' ? null : id });
    // A function on one line counts by its body.
    else if (wrap !== 'loaded' && last.id === null) last.id = id;
    else if (wrap !== 'loaded')
      found.parts.push({ kind: 'branch', line, span: spanOf(node, text), id });
    for (const part of header.filter(probing.isBranch)) addPart('branch', part, line);
  }

  const all = [...probing.support(root, path, fileId, log), ...wraps];
  const loadingId = probing.reportsLoading ? fileId : null;
  return { ...found, loadingId, text: edited(text, editsFor(all)) };
}
