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
  slots: Slot[];
  /** Some of the integers that its arguments hold, at any depth. */
  held: number[];
  /** What the language needs to make the call again. */
  data: unknown;
}

/** Something in a call's arguments that can be replaced. */
export interface Slot {
  /** A number is an `argument`, or `nested` in one. `length` is that of a string or a list. */
  kind: 'argument' | 'nested' | 'length' | 'boolean';
  value: number;
}

export interface Recording {
  calls: RecordedCall[];
  /** The functions with calls that could not be recorded. */
  skipped: (FunctionName & { skipped: string })[];
}

/** A recorded call, as it was or with one of its `slots` replaced. */
export interface Trial {
  call: RecordedCall;
  /** A guess may be an input that the function was never meant for. */
  vary?: { slot: number; to: number; isGuess?: boolean };
}

/** An integer in the changed code. */
export interface DiffInteger {
  value: number;
  /** What the code compares it with, which is then expected on both sides of it. */
  bounds: 'number' | 'length' | null;
}

const MOST_CALLS = 400;
const MOST_VARIANTS = 600;
const VARIED_CALLS_A_FUNCTION = 3;
/** A larger one may be taken as a size, and fill the memory. */
const LARGEST = 10_000_000;
const LONGEST = 10_001;

export function labelOf({ path, name }: FunctionName): string {
  return `${name} (${path})`;
}

/** The first of each group, then the second of each, and so on. */
function inTurns<T>(items: T[], groupOf: (item: T) => string, turns = Infinity): T[] {
  const counts = new Map<string, number>();
  const numbered = items.map((item) => {
    const turn = counts.get(groupOf(item)) ?? 0;
    counts.set(groupOf(item), turn + 1);
    return { item, turn };
  });
  return numbered
    .filter(({ turn }) => turn < turns)
    .sort((a, b) => a.turn - b.turn)
    .map(({ item }) => item);
}

/** The integers ±1. Most counts and sizes are never negative, and what the code makes of one is an accident. */
function near(integers: DiffInteger[], { value: given }: Slot): number[] {
  return integers
    .toSorted((a, b) => Number(a.bounds === null) - Number(b.bounds === null))
    .flatMap(({ value, bounds }) =>
      [value, value - 1, value + 1].filter((to) => to >= 0 || bounds === 'number' || given < 0),
    );
}

/** The edges at which a rewrite goes wrong: nothing, a limit, and two numbers that are equal. */
function guessesFor(slot: Slot, { held }: RecordedCall, integers: DiffInteger[]): number[] {
  const limits = (of: DiffInteger['bounds']): number[] =>
    near(
      integers.filter(({ bounds }) => bounds === of),
      slot,
    );
  switch (slot.kind) {
    case 'boolean':
      return [0, 1];
    case 'length':
      return [0, ...limits('length').filter((to) => to <= LONGEST)];
    case 'nested':
      return [0, ...limits('number')];
    case 'argument':
      return [0, ...held];
  }
}

function variantsOf(call: RecordedCall, integers: DiffInteger[]): Required<Trial>[] {
  return call.slots.flatMap((one, slot) => {
    const fromDiff = one.kind === 'argument' ? near(integers, one) : [];
    // What the source passes to its own functions may never be at an edge.
    const guesses = call.caller === 'test' ? guessesFor(one, call, integers) : [];
    return [...new Set([...fromDiff, ...guesses])]
      .filter((to) => to !== one.value && Math.abs(to) <= LARGEST)
      .map((to) => ({ call, vary: { slot, to, isGuess: !fromDiff.includes(to) } }));
  });
}

/** The calls, and then some of them with one slot replaced. */
export function trialsFor(recorded: RecordedCall[], integers: DiffInteger[]): Trial[] {
  const unique = new Map(recorded.map((call) => [call.id + call.caller, call]));
  const calls = inTurns([...unique.values()], labelOf).slice(0, MOST_CALLS);
  const varied = inTurns(
    calls.filter(({ slots }) => slots.length > 0),
    labelOf,
    VARIED_CALLS_A_FUNCTION,
  ).flatMap((call) => variantsOf(call, integers));
  const variants = inTurns(varied, ({ call, vary }) => `${call.id} ${vary.slot}`).sort(
    (a, b) => Number(a.vary.isGuess) - Number(b.vary.isGuess),
  );
  return [...calls.map((call) => ({ call })), ...variants.slice(0, MOST_VARIANTS)];
}
