// The parts of a change that can be undone one at a time.
import type { ClassifiedFile } from '../../../rules/gate/change.js';
import { programBeyond } from '../../../rules/gate/housekeeping.js';
import { namesIn } from '../reading/code.js';
import type { ChangeToRead } from '../reading/findings.js';
import { normalForm } from '../syntax/normal-form.js';
import { parse } from '../syntax/parse.js';
import { rewritten } from '../syntax/rewrite.js';
import { detailsOf } from './details.js';
import { isHousekeeping, silentForm } from './harmless.js';
import {
  becameAlias,
  type FileUnits,
  newNamesBeside,
  reexported,
  supportOf,
  usageIn,
} from './relations.js';
import { changedUnits, type Unit } from './units.js';

export interface Piece {
  /** Its place and its name, for a reviewer. */
  label: string;
  path: string;
  /**
   * `data` acts without running in a test's body: a constant, a table, a file that is not code.
   * A `detail` is part of another piece. `unparsed` is a whole file of code that cannot be divided.
   */
  kind: 'code' | 'data' | 'detail' | 'unparsed';
  /** Its changed statements. */
  lines: number[];
  /** Gives the file's text without it. Absent if the whole file is taken from base. */
  undone?: () => string;
  /** A failure to compile that shows only that it could not be undone alone. */
  undoingError?: RegExp;
  /** It needs no test: it is only wording or housekeeping, or is new and the tests name it. */
  isExcused: boolean;
  /** No source uses it, so a test that needs it shows no behaviour. */
  isUnused?: boolean;
}

interface Context {
  files: FileUnits[];
  testWords: Set<string>;
  isUsed(unit: Unit): boolean;
  wasUsed(unit: Unit): boolean;
}

/** What comes or goes with the code that uses it is part of that code's piece. */
function standsAlone(file: FileUnits, unit: Unit, context: Context): boolean {
  const { constructs, structure } = file.sides[1].language;
  const { names, followsProtocol } = constructs;
  const { kind, name, scope, old, current } = unit;
  const isTested = (word: string): boolean => context.testWords.has(word);
  if (kind === 'import') return reexported(file, unit).some(isTested);
  if (names.metadata.test(name)) return isTested(name);
  if (!name) return true;
  if (!old[0]) return isTested(name) || !context.isUsed(unit);
  if (current.length > 0) return !becameAlias(file, unit);

  // It was removed, which matters here only if something could use it without naming it.
  const isImplicit = scope
    ? names.special.test(name) || !structure.isPrivate(name)
    : kind === 'function' && followsProtocol(old[0]);
  const hasMoved = context.files.some(({ units }) =>
    units.some((other) => other.name === name && other.old.length === 0),
  );
  return isImplicit && !hasMoved && !context.wasUsed(unit);
}

function pieceOf(file: FileUnits, unit: Unit, lines: number[], context: Context): Piece {
  const [before, after] = file.sides;
  const { kind, name, scope, old, current } = unit;
  const isMetadata = after.language.constructs.names.metadata.test(name);
  const isNew = old.length === 0;
  const needsNoTest = isNew
    ? context.testWords.has(name) || (!name && before.text === '')
    : silentForm(before, old, new Set()) === silentForm(after, current, newNamesBeside(file, unit));

  const { defines, structure } = after.language;
  const isInCallback = current
    .flatMap((node) => node.all(...after.language.constructs.types.function))
    .flatMap((one) => (defines(one) ? [] : (one.field('body') ?? [])))
    .some(
      (body) => structure.isBlock(body) && lines.some((at) => body.line < at && at <= body.endLine),
    );

  const what = name ? `\`${scope}${name}\`` : 'the statements outside any function';
  const place = current[0] ? `${lines[0]}` : `${old[0]?.line} (on base) the removal of`;
  return {
    label: `${after.path}:${place} ${what}`,
    path: after.path,
    kind: kind === 'function' || (kind === 'class' && isNew) || isInCallback ? 'code' : 'data',
    lines,
    undone: () => rewritten(after, [...supportOf(file, unit), ...unit.undo]),
    undoingError: isNew ? undefined : after.language.leftovers?.error,
    isExcused: isMetadata || kind === 'import' || needsNoTest,
    isUnused: isMetadata || (isNew && name !== '' && scope === '' && !context.isUsed(unit)),
  };
}

/** Without a detail that is all of the function's change. */
async function detailPieces(
  file: FileUnits,
  unit: Unit,
  whole: Piece,
  context: Context,
): Promise<Piece[]> {
  const { path, language } = file.sides[1];
  if (unit.kind !== 'function' || unit.old.length !== unit.current.length) return [];
  const newCode = context.files
    .filter(({ sides }) => sides[1].language === language)
    .flatMap(({ units }) => units.flatMap(({ current }) => current));
  const details = unit.old.flatMap((node, index) =>
    detailsOf(file.sides, node, unit.current[index] ?? node, newCode),
  );

  const pieces = details.map(
    ({ line, what, undo }): Piece => ({
      ...whole,
      label: `${path}:${line} ${what}, in \`${unit.scope}${unit.name}\``,
      kind: 'detail',
      undone: () => rewritten(file.sides[1], [...supportOf(file, unit), undo]),
    }),
  );
  const formOf = async ({ undone }: Piece): Promise<string | null> => {
    const parsed = await parse(path, undone?.() ?? '');
    return parsed && normalForm(parsed.root, language);
  };
  return pieces[0] && !pieces[1] && (await formOf(pieces[0])) === (await formOf(whole))
    ? []
    : pieces;
}

function wholeFile({ path, analysis }: ClassifiedFile): Piece {
  const kind = analysis ? 'unparsed' : 'data';
  return { label: path, path, kind, lines: [], isExcused: isHousekeeping(path) };
}

export async function piecesOf(
  changed: ClassifiedFile[],
  { source, tests }: ChangeToRead,
): Promise<Piece[]> {
  const files: FileUnits[] = [];
  for (const { path, before, after } of source) {
    const old = before ?? (await parse(path, ''));
    if (old && after) files.push({ sides: [old, after], units: changedUnits(old, after) });
  }
  const testWords = new Set(tests.flatMap((file) => namesIn(file, file.root)));
  const context = {
    files,
    testWords,
    isUsed: usageIn(files, 'current'),
    wasUsed: usageIn(files, 'old'),
  };

  const pieces: Piece[] = [];
  for (const file of files) {
    const { analysis } = changed.find(({ path }) => path === file.sides[1].path) ?? {};
    for (const unit of file.units.filter((one) => standsAlone(file, one, context))) {
      const lines = (analysis?.changedLines ?? []).filter((line) =>
        unit.current.some((node) => node.line <= line && line <= node.endLine),
      );
      // What has no changed statement was only moved, or follows a rename.
      if (unit.current.length > 0 && lines.length === 0) continue;
      const piece = pieceOf(file, unit, lines, context);
      pieces.push(piece, ...(await detailPieces(file, unit, piece, context)));
    }
  }
  const others = programBeyond(changed, 'arrangement').filter(
    ({ path }) => !source.some((one) => one.path === path),
  );
  if (pieces.length + others.length > 0) return [...pieces, ...others.map(wholeFile)];

  // With nothing else changed, it is the imports that the witnesses need.
  const importing = files.filter(({ units }) => units.some(({ kind }) => kind === 'import'));
  return importing.map(({ sides: [, { path }] }) => ({
    label: path,
    path,
    kind: 'data',
    lines: [],
    isExcused: true,
  }));
}
