import { describe, expect, test } from 'vitest';
import { withNewExamples } from '../../../../activities/gate/syntax/changes/examples.js';
import { parse } from '../../../../activities/gate/syntax/parse.js';
import { movedTests } from '../../../../rules/gate/moved-tests.js';
import type { Outcomes } from '../../../../rules/gate/outcomes.js';
import { analyzed, type Files } from './analyzed.js';

const [LOANS, FINES, TEST] = ['src/lib/loans.py', 'src/lib/fines.py', 'tests/test_loans.py'];
const HEAD = 'import math\nRATE = 20\n';
const FINE = 'def fine(days):\n    late = math.ceil(days)\n    return late * RATE\n';
const REST =
  'class Loan:\n    def _cost(self): return fine(2)\n    def total(self): return self._cost() + 1\n';
const TEST_FINE = 'def test_fine():\n    assert loans.fine(2) == 40\n';
const TEST_LOAN = 'def test_loan():\n    assert loans.Loan()._cost() > 0\n';
const IMPORT = 'from lib import loans\n';
const TREE = {
  'src/lib/__init__.py': '',
  [LOANS]: HEAD + FINE + REST,
  [TEST]: IMPORT + TEST_FINE + TEST_LOAN,
} satisfies Files;
const [SOURCE = '', TESTS = ''] = [TREE[LOANS], TREE[TEST]];
const both = (from: string | RegExp, to: string) => ({
  [LOANS]: SOURCE.replaceAll(from, to),
  [TEST]: TESTS.replaceAll(from, to),
});

async function changedLines(
  edits: Record<string, string | null>,
  tree: Files = TREE,
): Promise<string[]> {
  const { files } = await analyzed(tree, edits);
  return files.flatMap(({ path, changedLines }) => changedLines.map((line) => `${path}:${line}`));
}

describe('no change of behaviour', () => {
  test.each<[string, Record<string, string | null>]>([
    ['a function renamed', both(/\bfine\b/g, 'penalty')],
    ['a method renamed', both('_cost', '_price')],
    [
      'a class and a constant renamed',
      {
        ...both('Loan(', 'Lease('),
        [LOANS]: SOURCE.replace('Loan', 'Lease').replaceAll('RATE', 'CENTS'),
      },
    ],
    ['a variable renamed', { [LOANS]: SOURCE.replaceAll('late', 'whole') }],
    ['functions reordered', { [LOANS]: HEAD + REST + FINE }],
    [
      'another way to import',
      {
        [LOANS]: SOURCE.replace('import math', 'from math import ceil').replace(
          'math.ceil',
          'ceil',
        ),
      },
    ],
    [
      'annotations and their imports',
      { [LOANS]: `from typing import Any\n${SOURCE.replace('(days)', '(days: Any) -> int')}` },
    ],
    ['a module made a package', { [LOANS]: null, 'src/lib/loans/__init__.py': SOURCE }],
    [
      'a module renamed',
      { [LOANS]: null, [FINES]: SOURCE, [TEST]: TESTS.replaceAll('loans', 'fines') },
    ],
    [
      'a function moved, and passed on',
      { [LOANS]: `from .fines import fine, RATE\n${REST}`, [FINES]: HEAD + FINE },
    ],
    [
      'a test put into a class',
      {
        [TEST]: `${IMPORT}class TestFine:\n    def test_fine(self): assert loans.fine(2) == 40\n${TEST_LOAN}`,
      },
    ],
    ['a test moved', { [TEST]: IMPORT + TEST_LOAN, 'tests/test_fines.py': IMPORT + TEST_FINE }],
  ])('%s', async (_, edits) => {
    const { files, dangling } = await analyzed(TREE, edits);

    expect(dangling).toEqual([]);
    for (const file of files)
      expect(file).toMatchObject({ changedLines: [], lostAssertions: [], extent: 'arrangement' });
  });

  test('a rename is followed through a package that imports everything, and into a patch', async () => {
    const tests =
      'import lib\ndef test_it():\n    with patch("lib.loans.fine"): assert lib.fine(1)\n';
    const tree = { ...TREE, 'src/lib/__init__.py': 'from .loans import *\n', [TEST]: tests };
    const { files } = await analyzed(tree, {
      ...both(/\bfine\b/g, 'fee'),
      [TEST]: tests.replaceAll('fine', 'fee'),
    });

    expect(files.map(({ extent }) => extent)).toEqual(['arrangement', 'arrangement']);
  });

  test('only comments and docstrings are prose', async () => {
    const extent = async (text: string) =>
      (await analyzed(TREE, { [LOANS]: text })).files[0]?.extent;

    expect(await extent(`"""Loans."""\r\n# Why.\r\n${SOURCE.replaceAll('\n', '\r\n')}`)).toBe(
      'prose',
    );
    expect(await extent(SOURCE.replace('RATE =', 'RATE: int ='))).toBe('arrangement');
  });
});

describe('a move that changes what a name means', () => {
  const left = `from .fines import fine\n${HEAD}${REST}`;

  test('to a constant of the same name', async () => {
    const edits = { [LOANS]: left, [FINES]: `import math\nRATE = 25\n${FINE}` };
    expect(await changedLines(edits)).toEqual([`${FINES}:2`, `${FINES}:5`]);
  });

  test('to nothing, since its import stayed behind', async () => {
    const edits = { [LOANS]: left, [FINES]: `from .loans import RATE\n${FINE}` };
    expect(await changedLines(edits)).toEqual([`${FINES}:3`]);
  });

  test('to another folder or another global', async () => {
    const code = 'def here():\n    return __file__\ndef bump():\n    global n\n    n += 1\n';
    const edits = { [LOANS]: 'n = 0\n', [FINES]: `from .loans import n\n${code}` };
    expect(await changedLines(edits, { ...TREE, [LOANS]: `n = 0\n${code}` })).toEqual(
      [3, 5, 6].map((line) => `${FINES}:${line}`),
    );
  });

  test('an import that is left to type checkers no longer serves the code', async () => {
    const edited = SOURCE.replace('import math', 'if TYPE_CHECKING: import math');
    expect(await changedLines({ [LOANS]: edited })).toEqual([`${LOANS}:4`]);
  });

  test('swapped variables are a change, and only the edited line of a moved function is', async () => {
    const tree = { [LOANS]: 'def f():\n    a = g()\n    b = h()\n    return a - b\n' };
    const swapped = tree[LOANS]?.replace('a - b', 'b - a') ?? '';
    expect(await changedLines({ [LOANS]: null, [FINES]: swapped }, tree)).toEqual([`${FINES}:4`]);
  });

  test('a test that takes the same name from elsewhere does more than follow', async () => {
    const { files } = await analyzed(TREE, { [TEST]: TESTS.replace('from lib', 'from fakes') });
    expect(files[0]?.extent).toBe('code');
  });

  test('a function that is looked up by a computed name is not merely renamed', async () => {
    const code =
      'def _on_a():\n    return 1\ndef run(kind):\n    return globals()[f"_on_{kind}"]()\n';
    const edits = { [LOANS]: code.replace('_on_a', '_when_a') };
    expect(await changedLines(edits, { [LOANS]: code })).toEqual([`${LOANS}:1`, `${LOANS}:2`]);
  });

  test('a user that the rename missed is found', async () => {
    const tree = {
      ...TREE,
      'src/lib/desk.py': 'from . import loans\ndef bill():\n    return loans.fine(1)\n',
    };
    const { dangling } = await analyzed(tree, both(/\bfine\b/g, 'fee'));
    expect(dangling).toEqual(['src.lib.loans.fine at src/lib/desk.py:3']);
  });
});

describe('a renamed field', () => {
  const code =
    'class A:\n    def __init__(self):\n        self._n = self._own = 0\n    def get(self):\n        return self._n\n';
  const lines = (text: string) => changedLines({ 'a.py': text }, { 'a.py': code });

  test('is no change if it is private, and its other users are looked for', async () => {
    const { files, vanishedMembers } = await analyzed(
      { 'a.py': code },
      { 'a.py': code.replaceAll('_n', '_count') },
    );

    expect(files[0]?.extent).toBe('arrangement');
    expect(vanishedMembers).toEqual(['_n']);
  });

  test.each([
    ['_n', 'n', ['a.py:3', 'a.py:5']],
    ['_n', '_own', ['a.py:3', 'a.py:5']],
    ['_own', '_mine', ['a.py:3']],
    ['_n =', '_count =', ['a.py:3']],
  ])('is a change where %j becomes %j', async (old, next, changed) => {
    expect(await lines(code.replaceAll(old, next))).toEqual(changed);
  });
});

test('a name may be imported through a module that passes it on', async () => {
  const importing = (from: string) => `from ${from} import fine\ndef test_it(): assert fine(1)\n`;
  const tree = {
    ...TREE,
    'src/lib/__init__.py': 'from .loans import fine\n',
    [FINES]: FINE,
    [TEST]: importing('lib'),
  };
  const extent = async (from: string) =>
    (await analyzed(tree, { [TEST]: importing(from) })).files[0]?.extent;

  expect(await extent('lib.loans')).toBe('arrangement');
  expect(await extent('lib.fines')).toBe('code');
});

test.each([
  ['N = 5\n', 'N = 6\n', 'a.py:1 alters a value of N'],
  ['N = [5]\n', 'N = [5, 6]\n', 'a.py:1 alters a value of N'],
  ['def f(n=5): return n\n', 'def f(n=6): return n\n', 'a.py:1 alters a value of f'],
  [
    'class E:\n A = auto()\n B = auto()\n',
    'class E:\n B = auto()\n A = auto()\n',
    'a.py:3 reorders A',
  ],
  [
    'from m import a\nN = a\n',
    'from m import b as a\nN = a\n',
    'a.py:2 uses a name that now stands for something else',
  ],
  ['N = [5]\n', 'N = frozenset({5})\n', undefined],
  ['def f(n=5): return n\n', 'N = 5\ndef f(n=N, m=None): return n\n', undefined],
  ['__version__ = "1"\n', '__version__ = "2"\n', undefined],
])('at import, %j made %j gives %s', async (old, next, edit) => {
  const { editsAtLoad } = await analyzed({ 'a.py': old }, { 'a.py': next });
  expect(editsAtLoad).toEqual(edit ? [edit] : []);
});

describe('an assertion', () => {
  const lost = async (old: string, next: string) => {
    const wrap = (line: string) => `def test_it(self):\n    ${line}\n`;
    return (await analyzed({ [TEST]: wrap(old) }, { [TEST]: wrap(next) })).files[0]?.lostAssertions;
  };

  test.each([
    ['assert f() == 1', 'assert g() and 1 == f()'],
    ['assert f()["a"] == 1', 'assert f() == {"a": 1, "b": 2}'],
    ['assert len(f()) == 2', 'assert f() == [1, 2]'],
    ['assert f()', 'assert f() is True'],
    ['with raises(KeyError): f()', 'with raises(KeyError, match="a"): f()'],
  ])('%s is strengthened by %s, and not the other way round', async (weak, strong) => {
    expect(await lost(weak, strong)).toEqual([]);
    expect(await lost(strong, weak)).toEqual([strong]);
  });

  test('may be written in another style', async () => {
    expect(await lost('self.assertEqual(f(), 1, "why")', 'assert f() == 1')).toEqual([]);
  });
});

describe('a test with a new id', () => {
  const run = (...ids: string[]): Outcomes => ({
    tests: ids.map((id) => ({ id, file: id.split('::')[0] ?? '', status: 'passed' })),
    loadFailures: [],
    testFiles: [],
  });

  test('is moved if its code went with it, and not if another took its place', async () => {
    const other = 'tests/test_other.py';
    const edits = {
      [TEST]: `${IMPORT}def test_new(): assert 1\n`,
      [other]: IMPORT + TEST_FINE.replace('_fine', '_fee'),
    };
    const before = run(`${TEST}::test_fine`, `${TEST}::test_loan`);
    const after = run(`${other}::test_fee`, `${TEST}::test_new`);

    expect([...movedTests(before, after, await analyzed(TREE, edits))]).toEqual([
      `${TEST}::test_fine`,
    ]);
  });

  test('is relabelled only if it keeps every row', async () => {
    const table = (rows: string) => ({
      [TEST]: `@mark.parametrize("n", ${rows})\ndef test_n(n): pass\n`,
    });
    const moved = async (rows: string) =>
      movedTests(
        run(`${TEST}::test_n[1]`, `${TEST}::test_n[2]`),
        run(`${TEST}::test_n[a]`, `${TEST}::test_n[b]`),
        await analyzed(table('[1, 2]'), table(rows)),
      ).size;

    expect(await moved('[param(1, id="a"), param(2, id="b")]')).toBe(2);
    expect(await moved('[1, 3], ids=["a", "b"]')).toBe(0);
  });
});

describe('a removal', () => {
  const exported = (names: string) => `__all__ = [${names}]\n`;
  const tree = { ...TREE, [LOANS]: exported('"fine", "Loan"') + SOURCE };
  const extents = async (source: string) => {
    const { files, ownTests } = await analyzed(tree, { [LOANS]: source, [TEST]: IMPORT });
    const names = ownTests.filter(({ path }) => path === TEST).map(({ name }) => name);
    return [...files.map(({ extent }) => extent), ...names];
  };

  test('takes its entry in a list and its own tests, and no other', async () => {
    expect(await extents(exported('"fine"') + HEAD + FINE)).toEqual([
      'removal',
      'removal',
      'test_loan',
    ]);
  });

  test('does not reach into a function that stays', async () => {
    const shortened = FINE.replace('    return late * RATE\n', '');
    expect((await extents(exported('"fine"') + HEAD + shortened))[0]).toBe('code');
  });
});

test.each([
  ['late * RATE', 'abs(late * RATE)', 'strong'],
  ['RATE = 20', 'RATE = 25', 'strong'],
  ['late * RATE', 'late + RATE', 'strong'],
  ['class Loan:\n', 'class Loan:\n    def __eq__(self, other): return True\n', 'strong'],
  ['import math', 'import math, plugin', 'weak'],
  ['math.ceil(days)', 'days', 'weak'],
  ['math.ceil(days)', 'math.floor(days)', 'weak'],
  ['late = math.ceil(days)\n    return late', 'return math.ceil(days)', undefined],
  ['RATE = 20', 'RATE = 20\n__all__ = ["fine"]', undefined],
  ['RATE = 20', 'RATE = 20\n__version__ = "2"', undefined],
])('%j made %j is a %s sign of new behaviour', async (old, next, strength) => {
  const { signs } = await analyzed(TREE, { [LOANS]: SOURCE.replace(old, next) });
  expect(Object.entries(signs).find(([, places]) => places.length > 0)?.[0]).toBe(strength);
});

test('to start or stop catching errors is a strong sign, unless the handler only moves', async () => {
  const body = '    try:\n        return len(x)\n    except TypeError:\n        return x.size\n';
  const [catching, asking] = [`def size(x):\n${body}`, 'def size(x):\n    return x.__len__()\n'];
  const extracted = `def size(x):\n    return _measure(x)\ndef _measure(x):\n${body}`;
  const strong = async (before: string, after: string) =>
    (await analyzed({ 'a.py': before }, { 'a.py': after })).signs.strong;

  expect(await strong(catching, asking)).toEqual(['a.py:2 starts or stops catching errors']);
  expect(await strong(asking, catching)).toEqual(['a.py:2 starts or stops catching errors']);
  expect(await strong(catching, extracted)).toEqual([]);
});

describe('doctests', () => {
  test('the prose of a page is no test, and its examples and code are', async () => {
    const page = 'Fines:\n\n```\n>>> fine(2)\n40\n```\n\n```python\nfine(3)\n```\n';
    const extent = async (text: string) =>
      (await analyzed({ 'a.md': page }, { 'a.md': text })).files[0]?.extent;

    expect(await extent(page.replace('Fines', 'Late fees'))).toBe('prose');
    expect(await extent(page.replace('40', '50'))).toBe('code');
    expect(await extent(page.replace('(3)', '(4)'))).toBe('code');
    const { files } = await analyzed({ 'a.md': page }, { 'a.md': 'Fines.' });
    expect(files[0]?.lostAssertions).toEqual(['>>> fine(2)']);
  });

  test('a page may lose the examples of removed code, and no others', async () => {
    const tree = { ...TREE, 'a.md': '>>> fine(2)\n40\n>>> Loan().total()\n41\n' };
    const extent = async (page: string) =>
      (await analyzed(tree, { [LOANS]: HEAD + FINE, 'a.md': page })).files[1]?.extent;

    expect(await extent('>>> fine(2)\n40\n')).toBe('removal');
    expect(await extent('')).toBe('code');
  });

  test('new ones are put into the old code', async () => {
    const doc = (name: string) => `"""\n    >>> ${name}()\n    2\n    """`;
    const [before, after] = await Promise.all([
      parse('a.py', 'def f():\n    return 1\ndef g(): return 1\n'),
      parse(
        'a.py',
        ['f', 'g', 'h'].map((name) => `def ${name}():\n    ${doc(name)}\n    return 2\n`).join(''),
      ),
    ]);

    expect(before && after && withNewExamples(before, after, true)).toBe(
      `def f():\n    ${doc('f')}\n    return 1\ndef g(): ${doc('g')}; return 1\n\n\n` +
        `def h(*args, **kwargs):\n    ${doc('h')}\n    raise NotImplementedError\n`,
    );
  });
});
