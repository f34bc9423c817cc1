import { labelOf, type Recording, type Trial } from './calls.js';
import { type CallOutcome, type Comparison, compareOutcomes } from './compare.js';

export interface Sides {
  /** Each `seed` gives another order to whatever the language leaves unordered. */
  replay(side: 'old' | 'new', trials: Trial[], seed: number): Promise<CallOutcome[]>;
  /** Runs the same tests and benchmark on either side. */
  record(side: 'old' | 'new'): Promise<Recording>;
}

export interface TrialResult {
  trial: Trial;
  comparison: Comparison;
}

/** A set of two items has the same order in this many more runs once in 64 times. */
const REPEATS_ON_OLD = 6;
const NOT_REACHED: CallOutcome = { skipped: 'the time for replays ran out' };

const differs = ({ comparison }: TrialResult): boolean => comparison.kind === 'different';

function excuse(results: TrialResult[], why: string, applies: (trial: Trial) => boolean): void {
  for (const result of results)
    if (applies(result.trial)) result.comparison = { kind: 'unknown', why };
}

/** Compares the calls on both sides. More runs are spent only on doubting a difference. */
export async function compareTrials(
  trials: Trial[],
  sides: Sides,
  goneNames: string[],
): Promise<TrialResult[]> {
  const replay = async (side: 'old' | 'new', some: Trial[], seed: number) => {
    const outcomes = some.length > 0 ? await sides.replay(side, some, seed) : [];
    const byTrial = new Map(some.map((trial, at) => [trial, outcomes[at]]));
    return (trial: Trial): CallOutcome => byTrial.get(trial) ?? NOT_REACHED;
  };
  const first = { old: await replay('old', trials, 1), new: await replay('new', trials, 1) };
  const results = trials.map((trial) => ({
    trial,
    comparison: compareOutcomes(trial, first.old(trial), first.new(trial), goneNames),
  }));

  // A variant tells nothing if the call itself does not replay alike.
  const sound = new Set(
    results
      .filter(({ trial, comparison }) => !trial.vary && comparison.kind === 'same')
      .map(({ trial }) => trial.call),
  );
  const kept = results.filter(({ trial }) => !trial.vary || sound.has(trial.call));

  if (kept.some((result) => differs(result) && result.trial.call.holdsObjects)) {
    const alsoMade = new Set((await sides.record('new')).calls.map(({ id }) => id));
    excuse(
      kept.filter(differs),
      'the objects that it is given are not alike on both sides',
      ({ call }) => call.holdsObjects && !alsoMade.has(call.id),
    );
  }

  const repeats = ['new', ...Array<'old'>(REPEATS_ON_OLD).fill('old')] as const;
  for (const [at, side] of repeats.entries()) {
    const suspects = new Set(kept.filter(differs).map(({ trial }) => labelOf(trial.call)));
    if (suspects.size === 0) break;
    const again = trials.filter(({ call }) => suspects.has(labelOf(call)));
    const outcomeOf = await replay(side, again, at + 2);

    if (side === 'old') {
      const varies = (trial: Trial): boolean =>
        compareOutcomes(trial, first.old(trial), outcomeOf(trial)).kind === 'different';
      const unstable = new Set(again.filter(varies).map(({ call }) => labelOf(call)));
      excuse(kept, 'it is not deterministic on the old code', ({ call }) =>
        unstable.has(labelOf(call)),
      );
    }
    const recurs = (trial: Trial): boolean => {
      const now = { old: first.old(trial), new: first.new(trial), [side]: outcomeOf(trial) };
      return compareOutcomes(trial, now.old, now.new, goneNames).kind === 'different';
    };
    excuse(kept.filter(differs), 'a difference did not recur', (trial) => !recurs(trial));
  }
  return kept;
}
