export interface FunctionName {
  path: string;
  /** With its classes, as in `Cart.total`. */
  name: string;
}

/** A call that a test or the benchmark made, directly or through the source. */
export interface RecordedCall extends FunctionName {
  /** Equal for calls of one function whose arguments have the same contents, private ones too. */
  id: string;
  /** A test or the benchmark, or else the nearest other function of the source. */
  caller: 'test' | 'changed' | 'unchanged';
  /** Its arguments hold the project's own objects, which the change may lay out differently. */
  holdsObjects: boolean;
  /** The numbers among its arguments that can be replaced. */
  numbers: string[];
  /** What the language needs to make the call again. */
  data: unknown;
}

export interface Recording {
  calls: RecordedCall[];
  /** The functions with calls that could not be recorded. */
  skipped: (FunctionName & { skipped: string })[];
}

/** A recorded call, as it was or with one of its `numbers` replaced. */
export interface Trial {
  call: RecordedCall;
  vary?: { slot: number; to: number };
}

/** An integer in the changed code. */
export interface DiffInteger {
  value: number;
  /** The code compares with it, so values on both sides of it are expected. */
  isBoundary: boolean;
}

const MOST_CALLS = 400;
const MOST_VARIANTS = 600;
const VARIED_CALLS_A_FUNCTION = 3;
/** A larger one may be taken as a size, and fill the memory. */
const LARGEST = 10_000_000;

export function labelOf({ path, name }: FunctionName): string {
  return `${name} (${path})`;
}

/** The first of each group, then the second of each, and so on. */
function inTurns<T>(items: T[], groupOf: (item: T) => string): { item: T; turn: number }[] {
  const counts = new Map<string, number>();
  const numbered = items.map((item) => {
    const turn = counts.get(groupOf(item)) ?? 0;
    counts.set(groupOf(item), turn + 1);
    return { item, turn };
  });
  return numbered.sort((a, b) => a.turn - b.turn);
}

/** The calls, and then some of them with the diff's integers ±1 in the place of a number. */
export function trialsFor(recorded: RecordedCall[], integers: DiffInteger[]): Trial[] {
  const unique = new Map(recorded.map((call) => [call.id + call.caller, call]));
  const calls = inTurns([...unique.values()], labelOf)
    .slice(0, MOST_CALLS)
    .map(({ item }) => item);

  const near = integers
    .toSorted((a, b) => Number(b.isBoundary) - Number(a.isBoundary))
    .flatMap(({ value, isBoundary }) =>
      [value, value - 1, value + 1].map((to) => ({ to, isBoundary })),
    )
    .filter(({ to }) => Math.abs(to) <= LARGEST);
  const varied = inTurns(
    calls.filter(({ numbers }) => numbers.length > 0),
    labelOf,
  )
    .filter(({ turn }) => turn < VARIED_CALLS_A_FUNCTION)
    .flatMap(({ item: call }) =>
      call.numbers.flatMap((number, slot) => {
        // Most counts and sizes are never negative, and what the code makes of one is an accident.
        const fitting = near.filter(
          ({ to, isBoundary }) => to >= 0 || isBoundary || Number(number) < 0,
        );
        const values = new Set(fitting.map(({ to }) => to).filter((to) => to !== Number(number)));
        return [...values].map((to) => ({ call, vary: { slot, to } }));
      }),
    );
  const variants = inTurns(varied, ({ call, vary }) => `${call.id} ${vary.slot}`).slice(
    0,
    MOST_VARIANTS,
  );
  return [...calls.map((call) => ({ call })), ...variants.map(({ item }) => item)];
}
