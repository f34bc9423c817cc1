import { clip } from '../../text.js';
import type { RecordedCall, Trial } from './calls.js';
import { differenceIn, show, type Value, type ValueDifference } from './values.js';

interface Raised {
  /** Its class, and then those that it inherits from. */
  types: string[];
  message: string;
  /** The project's own code raised it, to reject the call. */
  isDeliberate: boolean;
}

interface Completed {
  parameters: string[];
  /** The arguments before the call, by position or keyword, and after it. */
  given: Record<string, Value>;
  arguments: Record<string, Value>;
  /** An argument was the very list or dictionary of an earlier call, with new contents. */
  reused: boolean;
  result?: Value;
  /** The result is a collection that can be altered, and the next such call returns it too. */
  isShared?: boolean;
  raised?: Raised;
}

/** How a call ended on one side, or why that is not known. */
export type CallOutcome = Completed | { skipped: string };

type Consequence = 'refusal' | 'flag' | 'none';

export type Comparison =
  | { kind: 'same' }
  | { kind: 'unknown'; why: string }
  /** `shown` has the call and both outcomes, a line each. */
  | { kind: 'different'; shown: string[]; consequence: Consequence };

const unknown = (why: string): Comparison => ({ kind: 'unknown', why });

function isPrivate({ path, name, caller }: RecordedCall): boolean {
  // What a test calls in a private module is exported from somewhere.
  const parts = [
    ...name.split('.'),
    ...(caller === 'test' ? [] : path.replace(/\.\w+$/, '').split('/')),
  ];
  return parts.some((part) => part.startsWith('_') && !part.endsWith('__'));
}

function showCall({ call, vary }: Trial, { given, reused }: Completed): string {
  const shown = Object.entries(given).map(
    ([key, value]) => `${/^\d/.test(key) ? '' : `${key}=`}${show(value, 1)}`,
  );
  const notes = [
    call.path,
    vary &&
      (vary.isGuess ? "one value differs from the test's" : `${vary.to} is taken from the diff`),
    reused && "in an earlier call's list or dictionary, refilled",
  ];
  return `${call.name}(${clip(shown.join(', '), 500)})  [${notes.filter(Boolean).join('; ')}]`;
}

function showEnding({ raised, result }: Completed): string {
  return raised
    ? `raises ${raised.types[0]}: ${clip(raised.message, 300)}`
    : `returns ${clip(show(result), 400)}`;
}

function endings(before: Completed, after: Completed, part?: ValueDifference): [string, string] {
  const detail = (side: 'before' | 'after'): string =>
    part?.at ? `, whose ${part.at} is ${clip(show(part[side]), 300)}` : '';
  return [showEnding(before) + detail('before'), showEnding(after) + detail('after')];
}

function outcomeDifference(
  before: Completed,
  after: Completed,
  goneNames: string[],
): [string, string] | null {
  if (before.raised && after.raised) {
    const [type = ''] = before.raised.types;
    const isSameType = after.raised.types.includes(type) || goneNames.includes(type);
    if (!isSameType || before.raised.message !== after.raised.message)
      return endings(before, after);
  } else if (before.raised || after.raised) {
    return endings(before, after);
  }
  const inResult = differenceIn(before.result ?? null, after.result ?? null);
  if (inResult) return endings(before, after, inResult);

  for (const [key, value] of Object.entries(before.arguments)) {
    const found = differenceIn(
      value,
      after.arguments[key] ?? null,
      before.parameters[Number(key)] ?? key,
    );
    if (!found) continue;
    const leaves = (part: Value | undefined): string =>
      `leaves ${found.at} as ${clip(show(part), 400)}`;
    return [leaves(found.before), leaves(found.after)];
  }
  return null;
}

/**
 * Where only the source calls a function, the change may have moved work between it and its caller,
 * and it is the outer call that must not differ.
 */
function consequenceOf({ call, vary }: Trial, before: Completed, after: Completed): Consequence {
  if (call.caller !== 'test' && isPrivate(call)) return call.caller === 'changed' ? 'none' : 'flag';
  if (call.caller === 'changed' || vary?.isGuess) return 'flag';
  // Old code often gets through a size of zero by chance, and only a person can say if that was meant.
  const isDegenerate = vary !== undefined && vary.to <= 0;
  return isDegenerate && !before.raised && after.raised?.isDeliberate === false
    ? 'flag'
    : 'refusal';
}

/** `goneNames` are the classes that the change removes, as it does when it renames one. */
export function compareOutcomes(
  trial: Trial,
  before: CallOutcome,
  after: CallOutcome,
  goneNames: string[] = [],
): Comparison {
  if ('skipped' in before) return unknown(before.skipped);
  if ('skipped' in after) return unknown(after.skipped);
  if (isPrivate(trial.call) && before.parameters.join() !== after.parameters.join())
    return unknown('it is private, and its signature changed');
  // Such an error comes from an input that the function was never meant for, or from missing fixtures.
  if (before.raised && !before.raised.isDeliberate) return unknown('it fails outside its test');
  // The test made this very call on the new code, and passed.
  if (
    !trial.vary &&
    trial.call.caller === 'test' &&
    !before.raised &&
    after.raised?.isDeliberate === false
  )
    return unknown('it fails outside its test');

  const different = ([old, now]: [string, string], consequence: Consequence): Comparison => ({
    kind: 'different',
    shown: [showCall(trial, before), `  old: ${old}`, `  new: ${now}`],
    consequence,
  });
  const found = outcomeDifference(before, after, goneNames);
  if (found) return different(found, consequenceOf(trial, before, after));
  if (trial.call.caller === 'test' && after.isShared && !before.isShared)
    return different(
      [
        'gives each caller a result of its own',
        'gives all callers one result, which any may alter',
      ],
      'flag',
    );
  return before.result === null ? unknown('its result cannot be compared') : { kind: 'same' };
}
