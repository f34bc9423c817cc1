import type { Area, Signal, SignalKind } from '../../schemas/improve/areas.js';
import { partsIn, sourcesIn } from './divide.js';

/** How strongly each kind points to a fault. An audit is shown them in this order. */
const WEIGHTS: Record<SignalKind, number> = {
  failing_test: 4,
  changed_since_last_run: 4,
  many_fixes: 2,
  untested: 2,
  flaky_test: 1.5,
  check: 1,
  warning: 1,
  changes_often: 1,
};
const KINDS = Object.keys(WEIGHTS) as SignalKind[];
const MOST_SHOWN_OF_KIND = 15;

/** The part of a signal that concerns an area, which may have only some lines of the file. */
function partIn(area: Area, signal: Signal, areasOfFile: number): Signal[] {
  const parts = partsIn(area.pieces).filter(({ path }) => path === signal.path);
  if (parts.length === 0 || !signal.lines)
    return [{ ...signal, amount: signal.amount / areasOfFile }];

  const lines = signal.lines.filter((at) => parts.some(({ from, to }) => from <= at && at <= to));
  const amount = (signal.amount * lines.length) / signal.lines.length;
  return lines.length > 0 ? [{ ...signal, lines, amount }] : [];
}

/** Each area's signals, and under null those that belong to none. */
export function signalsByArea(areas: Area[], signals: Signal[]): Map<Area | null, Signal[]> {
  const areasOf = new Map<string, Area[]>();
  for (const area of areas) {
    for (const path of [...sourcesIn(area.pieces), ...area.tests]) {
      areasOf.set(path, [...(areasOf.get(path) ?? []), area]);
    }
  }
  const found = new Map<Area | null, Signal[]>([null, ...areas].map((area) => [area, []]));
  for (const signal of signals) {
    const owners = areasOf.get(signal.path) ?? [];
    if (owners.length === 0) found.get(null)?.push(signal);
    for (const area of owners) found.get(area)?.push(...partIn(area, signal, owners.length));
  }
  return found;
}

/** At least 1 for each area. Each kind adds its weight, times the area's amount against the highest. */
export function promiseOf(areas: Area[], signals: Map<Area | null, Signal[]>): number[] {
  const scores = areas.map(() => 1);
  for (const kind of KINDS) {
    const amounts = areas.map((area) =>
      (signals.get(area) ?? []).reduce(
        (sum, each) => sum + (each.kind === kind ? each.amount : 0),
        0,
      ),
    );
    const highest = amounts.reduce((most, amount) => Math.max(most, amount), 0);
    amounts.forEach((amount, index) => {
      if (amount > 0) scores[index] = (scores[index] ?? 1) + (WEIGHTS[kind] * amount) / highest;
    });
  }
  return scores;
}

/** The strongest few of each kind. */
export function strongest(signals: Signal[]): Signal[] {
  return KINDS.flatMap((kind) =>
    signals
      .filter((signal) => signal.kind === kind)
      .sort((a, b) => b.amount - a.amount)
      .slice(0, MOST_SHOWN_OF_KIND),
  );
}

/** `3-7, 20` for 3, 4, 7 and 20. Lines that start no statement lie between those that do, so small gaps are closed. */
export function asRanges(lines: number[]): string {
  const ranges: { from: number; to: number }[] = [];
  for (const line of lines.toSorted((a, b) => a - b)) {
    const last = ranges.at(-1);
    if (last && line - last.to <= 3) last.to = line;
    else ranges.push({ from: line, to: line });
  }
  return ranges.map(({ from, to }) => (from === to ? from : `${from}-${to}`)).join(', ');
}
