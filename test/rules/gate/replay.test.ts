import { expect, test } from 'vitest';
import {
  type DiffInteger,
  type RecordedCall,
  type Slot,
  type Trial,
  trialsFor,
} from '../../../rules/gate/replay/calls.js';
import { type CallOutcome, compareOutcomes } from '../../../rules/gate/replay/compare.js';
import { compareTrials, type Sides } from '../../../rules/gate/replay/differences.js';
import { differenceIn, type Value } from '../../../rules/gate/replay/values.js';

const int = (number: number): Value => ({ type: 'int', text: String(number) });
const float = (number: number): Value => ({ type: 'float', text: String(number) });
const list = (items: Value[], type = 'list'): Value => ({
  type,
  size: items.length,
  parts: Object.fromEntries(items.map((item, at) => [`[${at}]`, item])),
});
const object = (parts: Record<string, Value>, type = 'Cart'): Value => ({
  type,
  isObject: true,
  parts,
});

const call = (fields: Partial<RecordedCall> = {}): RecordedCall => ({
  ...{ path: 'shop/cart.py', name: 'total', id: 'a', caller: 'test' },
  ...{ holdsObjects: false, slots: [], held: [], data: null },
  ...fields,
});
const given = { 0: list([int(2), int(1)]) };
const ended = { parameters: ['items'], given, arguments: given, reused: false };
const returns = (result: Value) => ({ ...ended, result });
const raises = (types: string[], isDeliberate = true, message = 'no') => ({
  ...ended,
  raised: { types, message, isDeliberate },
});

test.each([
  ['a number', int(1), int(2), ''],
  ['an item', list([int(1), int(2)]), list([int(1), int(3)]), '[1]'],
  ['a length', list([int(1)]), list([int(1), int(2)]), '[1]'],
  ['an integer that became a float', int(600), float(600), ''],
  ['a list that became lazy', list([]), list([], 'iterator'), ''],
  ['an object that became None', object({}), { type: 'NoneType', text: 'None' }, ''],
  ['a public field', object({ '.total': int(1) }), object({ '.total': int(2) }), '.total'],
])('%s is a difference', (_, before, after, at) => {
  expect(differenceIn(before, after)?.at).toBe(at);
});

test.each([
  ['rounding', float(0.1 + 0.2), float(0.3)],
  ['the type of an empty sum', int(0), float(0)],
  ['a part that cannot be compared', list([null]), list([int(1)])],
  ['a new field', object({}), object({ '.index': int(1) })],
  ["a field's type", object({ '.seen': list([]) }), object({ '.seen': list([], 'set') })],
  ["a class's name", object({}), object({}, 'Basket')],
])('%s is no difference', (_, before, after) => {
  expect(differenceIn(before, after)).toBeNull();
});

test('a difference shows the call and both outcomes, for arguments too', () => {
  const sorting = { ...returns(int(3)), arguments: { 0: list([int(1), int(2)]) } };

  expect(compareOutcomes({ call: call() }, returns(int(3)), sorting)).toEqual({
    kind: 'different',
    consequence: 'refusal',
    shown: [
      'total([2, 1])  [shop/cart.py]',
      '  old: leaves items[0] as 2',
      '  new: leaves items[0] as 1',
    ],
  });
});

test.each<[string, CallOutcome, CallOutcome, string]>([
  ['an error that is gone', raises(['ValueError']), returns(int(0)), 'different'],
  ['another error', raises(['ValueError']), raises(['KeyError']), 'different'],
  ['another message', raises(['ValueError']), raises(['ValueError'], true, 'never'), 'different'],
  ['a new crash', returns(int(0)), raises(['IndexError'], false), 'different'],
  ['a subclass of the error', raises(['ValueError']), raises(['Empty', 'ValueError']), 'same'],
  ['a renamed error', raises(['Gone']), raises(['Renamed']), 'same'],
  ['a crash on the old code', raises(['ZeroDivisionError'], false), returns(int(0)), 'unknown'],
  ['a call that one side skips', returns(int(0)), { skipped: 'it takes too long' }, 'unknown'],
])('with a varied call, %s', (_, before, after, kind) => {
  const trial = { call: call(), vary: { slot: 0, to: 0 } };
  expect(compareOutcomes(trial, before, after, ['Gone']).kind).toBe(kind);
});

test('a private function whose signature changed is not compared', () => {
  const after = { ...returns(int(2)), parameters: ['prices'] };
  const kindFor = (name: string) =>
    compareOutcomes({ call: call({ name }) }, returns(int(1)), after).kind;

  expect([kindFor('_total'), kindFor('total')]).toEqual(['unknown', 'different']);
});

test.each([
  ['_total', 'test', 'refusal'],
  ['Cart.__len__', 'unchanged', 'refusal'],
  ['total', 'changed', 'flag'],
  ['_Cart.total', 'unchanged', 'flag'],
  ['_total', 'changed', 'none'],
] as const)('a difference in %s, whose caller is %s, leads to: %s', (name, caller, consequence) => {
  const trial = { call: call({ name, caller }) };
  expect(compareOutcomes(trial, returns(int(1)), returns(int(2)))).toMatchObject({ consequence });
});

test('a new crash at a varied zero is left to the reviewer', () => {
  const crashAt = (to: number) =>
    compareOutcomes(
      { call: call(), vary: { slot: 0, to } },
      returns(int(1)),
      raises(['ValueError'], false),
    );

  expect([crashAt(0), crashAt(1)]).toMatchObject([
    { consequence: 'flag' },
    { consequence: 'refusal' },
  ]);
});

function tried(slot: Slot, integers: DiffInteger[], fields: Partial<RecordedCall> = {}) {
  const [, ...variants] = trialsFor([call({ slots: [slot], ...fields })], integers);
  return variants.map(({ vary }) => vary?.to);
}

test('a number is varied below zero only at a comparison', () => {
  expect(tried({ kind: 'argument', value: 5 }, [{ value: 0, bounds: null }])).toEqual([0, 1]);
  expect(tried({ kind: 'argument', value: 5 }, [{ value: 0, bounds: 'number' }])).toEqual([
    0, -1, 1,
  ]);
});

test.each<[Slot['kind'], number[]]>([
  ['argument', [0, 7]],
  ['length', [0]],
  ['boolean', [0]],
  ['nested', [0]],
])("the edges of a slot of kind %s are %j, in a test's own call alone", (kind, edges) => {
  expect(tried({ kind, value: 1 }, [], { held: [1, 7] })).toEqual(edges);
  expect(tried({ kind, value: 1 }, [], { held: [1, 7], caller: 'unchanged' })).toEqual([]);
});

test('a length or a nested number takes only the integers that its kind is compared with', () => {
  const integers: DiffInteger[] = [
    { value: 10, bounds: 'length' },
    { value: 20, bounds: 'number' },
    { value: 30, bounds: null },
  ];
  expect(tried({ kind: 'length', value: 1 }, integers)).toEqual([0, 10, 9, 11]);
  expect(tried({ kind: 'nested', value: 1 }, integers)).toEqual([0, 20, 19, 21]);
});

test('a result that callers now share is flagged', () => {
  const [own, shared] = [returns(list([])), { ...returns(list([])), isShared: true }];

  expect(compareOutcomes({ call: call() }, own, shared)).toMatchObject({ consequence: 'flag' });
  expect(compareOutcomes({ call: call() }, shared, shared).kind).toBe('same');
});

test('a difference at a guessed input is left to the reviewer', () => {
  const trial = { call: call(), vary: { slot: 0, to: 7, isGuess: true } };
  expect(compareOutcomes(trial, returns(int(1)), returns(int(2)))).toMatchObject({
    consequence: 'flag',
  });
});

test('the trials are bounded, and a busy function does not crowd out another', () => {
  const busy = Array.from({ length: 5000 }, (_, at) =>
    call({ id: `${at}`, slots: [{ kind: 'argument', value: 1 }] }),
  );
  const integers = busy.map((_, value) => ({ value, bounds: null }));
  const trials = trialsFor([...busy, call({ name: 'rare', id: 'rare' })], integers);

  expect(trials).toHaveLength(1000);
  expect(trials.map((trial) => trial.call.name)).toContain('rare');
});

async function compared(
  trial: Trial,
  resultOn: (side: string, seed: number) => number,
  madeOnNew: RecordedCall[] = [],
) {
  let runs = 0;
  const sides: Sides = {
    async replay(side, _, seed) {
      runs++;
      return [returns(int(resultOn(side, seed)))];
    },
    record: async () => ({ calls: madeOnNew, skipped: [] }),
  };
  const [result] = await compareTrials([trial], sides, []);
  return { ...result?.comparison, runs };
}

test('calls that agree cost one run on each side', async () => {
  expect(await compared({ call: call() }, () => 1)).toEqual({ kind: 'same', runs: 2 });
});

test('a function that now and then varies on the old code is not held against the change', async () => {
  expect(
    await compared({ call: call() }, (side, seed) => (side === 'new' || seed === 6 ? 2 : 1)),
  ).toMatchObject({
    why: 'it is not deterministic on the old code',
  });
});

test('a difference counts for objects only if the new code builds them alike', async () => {
  const trial = { call: call({ holdsObjects: true }) };
  const resultOn = (side: string) => (side === 'old' ? 1 : 2);

  expect((await compared(trial, resultOn, [trial.call])).kind).toBe('different');
  expect((await compared(trial, resultOn, [call({ id: 'other' })])).kind).toBe('unknown');
});
