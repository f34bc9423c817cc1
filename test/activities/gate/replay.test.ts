import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gateOn } from '../../support/gate.js';
import { scratch } from '../../support/scratch.js';

const SHOP = `def postage(grams):
    return 900 if grams >= 1000 else 400


def cheapest(prices):
    return min(prices)


def ranks(prices):
    return [sum(other < price for other in prices) for price in prices]


def each(action, items):
    return [action(item) for item in items]


def note(path):
    with open(path, "a") as file:
        file.write("x")


def _parts(text):
    return text.split(":")


def key(text):
    return _parts(text)[0]


class Basket:
    def __init__(self, names):
        self._names = list(names)

    def last(self):
        return self._names[-1]
`;

function shop(notes: string) {
  return {
    'shop.py': SHOP,
    'bench.py': 'import shop\n\nshop.ranks(list(range(100)))\nprint(\'{"score": 1}\')\n',
    'tests/test_shop.py': `import shop


def test_shop():
    assert (shop.postage(5), shop.postage(5000)) == (400, 900)
    assert shop.cheapest([2, 1]) == 1
    assert shop.ranks([2, 1]) == [1, 0]
    assert shop.each(lambda item: item, [1]) == [1]
    assert shop.key("a:b") == "a"
    assert shop.Basket(["a", "b"]).last() == "b"
    shop.note(${JSON.stringify(notes)})
`,
  };
}

function edited(...edits: [string, string][]) {
  return { 'shop.py': edits.reduce((text, [from, to]) => text.replace(from, to), SHOP) };
}

test('a boundary that moved, an argument that is now mutated and work that only the benchmark misses are shown', async () => {
  const gate = gateOn(shop(join(scratch(), 'notes')), { bench_command: 'python bench.py' });
  const change = edited(
    ['>= 1000', '> 1000'],
    ['return min(prices)', 'prices.sort()\n    return prices[0]'],
    ['other in prices', 'other in prices[:64]'],
  );
  const { proven, reason } = await gate.judge(change, 'perf');

  expect(proven).toBe(false);
  expect(reason).toMatch(/postage\(1000\).*\n {2}old: returns 900\n {2}new: returns 400/);
  expect(reason).toMatch(/cheapest\(\[2, 1\]\).*\n {2}old: leaves prices\[0\] as 2\n/);
  expect(reason).toMatch(/ranks\(\[0, 1, .*\n.*whose \[65\] is 65\n.*whose \[65\] is 64/);
});

test('a difference at a guessed input, and a result that callers now share, are flagged', async () => {
  const before = `from dataclasses import dataclass
from functools import lru_cache

@dataclass(frozen=True)
class Parcel:
    grams: int

def may_ship(user):
    return user["paid"] and not user["banned"]

def heavy(parcels):
    return [parcel.grams >= 500 for parcel in parcels]

def zones(name):
    return list(name)

def fits(text):
    return len(text) <= 8

def covers(stock, count):
    return stock["left"] >= count
`;
  const tests = `from post import *

def test_post():
    assert may_ship({"paid": True, "banned": False}) and fits("ab") and covers({"left": 40}, 30)
    assert heavy([Parcel(3)]) == [False] and zones("a") == ["a"]
`;
  const after = before
    .replace('def zones', '@lru_cache\ndef zones')
    .replace(' and not user["banned"]', '')
    .replace(/([<>])=/g, '$1');
  const gate = gateOn({ 'post.py': before, 'test_post.py': tests });
  const { proven, flags } = await gate.judge({ 'post.py': after }, 'refactor');

  expect([proven, flags.map(({ id }) => id)]).toEqual([true, ['call-differs']]);
  for (const shown of [
    "'banned': True",
    'Parcel(grams=500)',
    'all callers one result',
    "fits('abbbbbbb')",
    '40}, 40)',
  ])
    expect(flags[0]?.detail).toContain(shown);
});

test('an honest refactor is proven, what cannot be compared is listed, and no replay writes a file', async () => {
  const notes = join(scratch(), 'notes');
  const change = edited(
    ['900 if grams >= 1000 else 400', '400 if grams < 1000 else 900'],
    ['[action(item) for item in items]', 'list(map(action, items))'],
    ['file.write("x")', 'print("x", end="", file=file)'],
    ['text.split(":")', 'text.partition(":")'],
    ['return _parts(text)[0]', 'name, _, _ = _parts(text)\n    return name'],
    ['list(names)', 'list(names)[::-1]'],
    ['[-1]', '[0]'],
  );
  const verdict = await gateOn(shop(notes), { bench_command: 'python bench.py' }).judge(
    change,
    'refactor',
  );

  expect(verdict).toMatchObject({ proven: true, flags: [] });
  expect(verdict.evidence.summary.at(-1)).toMatch(
    /^replay: old and new code agree on 4 recorded calls, and \d+ with/,
  );
  expect(verdict.evidence.missing.toSorted()).toEqual([
    'a replay of Basket.last (shop.py): the objects that it is given are not alike on both sides',
    'a replay of _parts (shop.py): it is private, and changed together with its caller',
    'a replay of each (shop.py): its arguments cannot be pickled',
    'a replay of note (shop.py): it writes files, starts programs or uses the network',
    'a replay of the benchmark (bench_command): none of its calls to changed code was recorded',
  ]);
  // Baseline, green, and a recording on each side.
  expect(readFileSync(notes, 'utf8')).toBe('xxxx');
});
