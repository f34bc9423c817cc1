import type { Area, AreaState, Piece, Signal } from '../../schemas/improve/areas.js';
import { linesIn } from './divide.js';
import type { Focus } from './focus.js';
import { isAuxiliary, namedBy, namesIn, pathsIn } from './paths.js';
import { promiseOf } from './signals.js';

/** What a line is worth reading for. Source that only cih has changed since its audit counts little. */
const WORTH: Record<AreaState, number> = { unread: 1, changed: 0.05, audited: 0.001 };
const WORTH_IF_AUXILIARY = 0.05;

/** An open entry of the ledger, as far as it tells where its problem lies. */
export interface OpenWork {
  fp: string;
  value: number;
  scope: string;
  text: string;
}

export interface Survey {
  areas: Area[];
  focus: Focus;
  signals: Map<Area | null, Signal[]>;
  stateOf(piece: Piece): AreaState;
  /** The package's folder, with a slash; empty for the root. */
  prefix: string;
}

/** The most promising first: those that the focus names, then by their signals and how much is new in them. */
export function ranked({ areas, focus, signals, stateOf, prefix }: Survey): Area[] {
  const promise = promiseOf(areas, signals);
  const scored = areas.map((area, index) => {
    const edits = signals.get(area)?.filter(({ kind }) => kind === 'changed_since_last_run');
    const edited = new Set(edits?.map(({ path }) => path));
    const worthOf = (piece: Piece): number => {
      const state = stateOf(piece);
      const weight = WORTH[state === 'changed' && edited.has(piece.path) ? 'unread' : state];
      return weight * (isAuxiliary(piece.path.slice(prefix.length)) ? WORTH_IF_AUXILIARY : 1);
    };
    const lines = area.pieces.reduce((sum, piece) => sum + piece.lines * worthOf(piece), 0);
    // A short area is read closely too, so its share counts for more than its length.
    const share = lines / Math.max(1, linesIn(area.pieces));
    return { area, score: (promise[index] ?? 1) * Math.sqrt(share) * lines ** 0.25 };
  });
  const isNamed = (area: Area): number => Number(focus.named.has(area));
  return scored
    .sort((a, b) => isNamed(b.area) - isNamed(a.area) || b.score - a.score)
    .map(({ area }) => area);
}

/** The areas that hold the files that an entry names; of a divided file, those with the definitions that it names. */
function areasOf({ scope, text }: OpenWork, areas: Area[]): Area[] {
  const words = new Set(`${scope} ${text}`.match(/\w+/g));
  for (const names of [namesIn(scope), pathsIn(text).slice(0, 20)]) {
    const isNamed = namedBy(names);
    const holding = areas.filter(({ pieces }) => pieces.some(({ path }) => isNamed(path)));
    const defining = holding.filter(({ pieces }) =>
      pieces.some((piece) => words.has(piece.definition?.name ?? '') && isNamed(piece.path)),
    );
    if (holding.length > 0) return defining.length > 0 ? defining : holding;
  }
  return [];
}

/** The area with the most value of open work in it; of equals, the first. */
export function areaWithMost(open: OpenWork[], areas: Area[]): Area | undefined {
  const values = new Map<Area, number>();
  for (const work of open) {
    const found = areasOf(work, areas);
    for (const area of found) values.set(area, (values.get(area) ?? 0) + work.value / found.length);
  }
  return areas.toSorted((a, b) => (values.get(b) ?? 0) - (values.get(a) ?? 0))[0];
}

/** What the run needs of an iteration's audits. */
export interface Demand {
  /** The best open entries, at most one for each team. */
  open: OpenWork[];
  /** How many teams those leave free. */
  freeTeams: number;
  /** How many audits the budget covers, with a team for each. */
  affordable: number;
  /** The user has steered the run, so there is something to ask even if all has been read. */
  isSteered: boolean;
}

/** The areas to audit side by side. None, if all that is within the focus has been read and nothing is open. */
export function chooseAreas(survey: Survey, demand: Demand): Area[] {
  const { focus, stateOf } = survey;
  const { open, freeTeams, affordable, isSteered } = demand;
  const areas = ranked(survey);
  const unread = areas.filter(
    (area) => focus.within.has(area) && area.pieces.some((piece) => stateOf(piece) !== 'audited'),
  );
  if (freeTeams > 0 && unread.length > 0)
    return unread.slice(0, Math.max(1, Math.min(Math.max(2, freeTeams), affordable)));

  const isWanted = open.length > 0 || isSteered || areas.length === 1;
  const best = areaWithMost(open, areas);
  return isWanted && best ? [best] : [];
}
