import type { Probing, Wrap } from '../probing.js';
import type { SyntaxNode } from '../tree.js';
import { conditionsOf, isMacroCall, lastOf, ownParts } from './nodes.js';
import { withoutCommentsAndTexts } from './text.js';

/** Bounds the tests that report one probe in one process. */
export const CALLERS_VARIABLE = 'CIH_PROBE_CALLERS';

/** Names a range of lines. The compiler lists the variables that the code it builds asks for. */
export const BUILT_MARKER = /CIH_BUILT_\w+?_(\d+)_(\d+)\b/g;

const RUNS_NOTHING = /_(item|variant|type)$|^(use|field|extern_crate)_declaration$/;
const KEEPS_ITS_TYPE =
  /^(trim\w*|abs|floor|ceil|round|trunc|sqrt|min|max|rev|(saturating|wrapping)_\w+|reverse)$/;
const STARTS_A_STATEMENT = /^(unsafe|if|match|loop|while|for|\{)/;

/** Passes any lint, and works in every edition and without `std` in the prelude. It is one line. */
function supportModule(id: string, size: number): string {
  return `mod _cih_${id} {
    extern crate std as _std;
    use self::_std::{cell::Cell, env, fs, io::Write, sync::atomic, thread};
    const _UNSEEN: Cell<bool> = Cell::new(false);
    const _ZERO: atomic::AtomicUsize = atomic::AtomicUsize::new(0);
    static _CALLERS: [atomic::AtomicUsize; ${size}] = [_ZERO; ${size}];
    self::_std::thread_local!(static _SEEN: [Cell<bool>; ${size}] = const { [_UNSEEN; ${size}] });
    pub(super) fn _hit(probe: usize) {
      if let Ok(false) = _SEEN.try_with(|seen| seen[probe].replace(true)) { let _ = _report(probe); }
    }
    pub(super) fn _and(probe: usize) -> bool { _hit(probe); true }
    fn _report(probe: usize) -> Option<()> {
      let most = env::var("${CALLERS_VARIABLE}").ok()?.parse().ok()?;
      if _CALLERS[probe].fetch_add(1, atomic::Ordering::Relaxed) >= most { return None; }
      let (program, current) = (env::current_exe().unwrap_or_default(), thread::current());
      let program = program.file_name().unwrap_or_default().to_string_lossy();
      let line = self::_std::format!("${id}:{}\\t{} {}\\n", probe, program, current.name().unwrap_or(""));
      let mut log = fs::OpenOptions::new().append(true).create(true).open(env::var_os("CIH_PROBE_LOG")?).ok()?;
      log.write_all(line.as_bytes()).ok()
    }
  }`.replace(/\s*\n\s*/g, ' ');
}

function report(how: '_hit' | '_and', id: string): string {
  const [file, probe] = id.split(':');
  return `_cih_${file}::${how}(${probe})`;
}

/** A marker for the file, and one under the same conditions for each part that has some. */
function markersFor(root: SyntaxNode, id: string): string {
  const marker = (node: SyntaxNode): string => {
    const conditions = [node, ...node.ancestors()].map(conditionsOf).join('');
    const name = `CIH_BUILT_${id}_${node.line}_${node.endLine}`;
    return `${conditions}const _: () = { let _ = option_env!("${name}"); };\n`;
  };
  return [root, ...root.walk().filter(conditionsOf)].map(marker).join('');
}

/** Where a node's code runs: as the program does, in the compiler, or in either. */
function placeOf(node: SyntaxNode): 'program' | 'compiler' | 'either' {
  const around = node
    .ancestors()
    .find(({ type }) => /_item$|^(closure_expression|const_block|array_type)$/.test(type));
  if (around?.type === 'closure_expression') return 'program';
  if (around?.type !== 'function_item') return 'compiler';
  const modifiers = around.children.find(({ type }) => type === 'function_modifiers');
  return modifiers?.text.includes('const') ? 'either' : 'program';
}

function inBraces(node: SyntaxNode, call: string): Wrap | null {
  const [inner] = node.type === 'parenthesized_expression' ? node.children : [];
  if (inner) return inBraces(inner, call);
  if (node.type === 'block' && node.text.startsWith('{'))
    return { node: { start: node.start + 1, end: node.end - 1 }, before: ` ${call};`, after: '' };
  // In braces, `unsafe { a } + 1` would end at its own.
  const goesOn = STARTS_A_STATEMENT.test(node.text) && /^(binary|type_cast)_/.test(node.type);
  return goesOn ? null : { node, before: `{ ${call}; `, after: ' }' };
}

function isBranch({ type, role, parent }: SyntaxNode): boolean {
  if (parent?.type === 'closure_expression') return role === 'body' && type !== 'block';
  return role === 'right' && /^(&&|\|\|)$/.test(parent?.field('operator')?.type ?? '');
}

export const probing: Probing = {
  statement(node, id) {
    const { type, parent } = node;
    if (RUNS_NOTHING.test(type)) return 'loaded';
    // What a macro expands to cannot be told apart from the code that it is given.
    const isItem = /^(source_file|declaration_list)$/.test(parent?.type ?? '');
    if (isItem || type === 'macro_definition') return null;
    if (placeOf(node) !== 'program') return placeOf(node) === 'compiler' ? 'loaded' : null;

    const call = report('_hit', id);
    if (type === 'match_arm') return inBraces(node.field('value') ?? node, call);
    if (parent?.type === 'else_clause') return inBraces(node, call);
    return { node, before: `${conditionsOf(node)}${call}; `, after: '' };
  },

  isBranch,

  branch(node, id) {
    if (placeOf(node) !== 'program') return null;
    if (node.role === 'body') return inBraces(node, report('_hit', id));
    return { node, before: `${report('_and', id)} && `, after: '' };
  },

  isAssertion(statement) {
    const [inner] = statement.type.endsWith('_statement') ? ownParts(statement) : [];
    if (!inner || !isMacroCall(inner)) return false;
    return /^assert/.test(lastOf(inner)) && !/^\w+!\(\s*false\b/.test(inner.text);
  },

  isWorthMutating(node) {
    if (node.role === 'condition' || node.parent?.type === 'binary_expression')
      return node.type !== 'char_literal';
    if (node.type !== 'call_expression')
      return !/^(char_literal|macro_invocation)$/.test(node.type);
    const isPlainFunction = /^[a-z_]\w*\(/.test(node.text) && !node.field('function')?.children[0];
    return (
      KEEPS_ITS_TYPE.test(lastOf(node)) ||
      (isPlainFunction && node.parent?.type !== 'try_expression')
    );
  },

  // Each module gets its own, so that no probe needs a path.
  support(root, _path, id) {
    const nodes = root.walk();
    const mayTakeOne = (node: SyntaxNode): boolean =>
      /^(block|match_block|else_clause)$/.test(node.parent?.type ?? '') || isBranch(node);
    const text = supportModule(id, nodes.filter(mayTakeOne).length);
    const hasCode = ({ text }: SyntaxNode): boolean =>
      /\bfn\b|\|/.test(withoutCommentsAndTexts(text));
    const bodies = root.all('mod_item').flatMap((module) => module.field('body') ?? []);
    const at = (offset: number) => ({ start: offset, end: offset });
    return [
      ...bodies.filter(hasCode).map(({ end }) => ({ node: at(end - 1), before: text, after: '' })),
      {
        node: at(root.end),
        before: `\n${markersFor(root, id)}${hasCode(root) ? text : ''}\n`,
        after: '',
      },
    ];
  },

  reportsLoading: false,
};
