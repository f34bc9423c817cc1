import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { chooseAreas, ranked } from '../../rules/areas/choose.js';
import { definitionsIn } from '../../rules/areas/definitions.js';
import { divide, linesIn, MOST_LINES, partsIn, sourcesIn } from '../../rules/areas/divide.js';
import { focusOn } from '../../rules/areas/focus.js';
import { checkSignals, historySignals } from '../../rules/areas/measured.js';
import { asRanges, signalsByArea } from '../../rules/areas/signals.js';
import { affordableAudits, NOTHING_SPENT } from '../../rules/budget.js';
import { SEEDED } from '../support/generate.js';

const file = (path: string, lines = 2000) => ({ path, lines, form: path });

function longFile(path: string, names: string[], lines = 1000) {
  const at = (name: string, index: number) => ({ name, from: 1 + index * lines });
  return names.map((name, index) => ({ ...file(path, lines), definition: at(name, index) }));
}

describe('dividing', () => {
  test('puts every file in one area, keeps areas within the limit, and makes few small ones', () => {
    const aPath = fc.array(fc.constantFrom('a', 'b', 'c'), { maxLength: 3 });
    const files = fc.array(fc.tuple(aPath, fc.integer({ min: 10, max: MOST_LINES })), {
      maxLength: 60,
    });
    fc.assert(
      fc.property(files, (given) => {
        const pieces = given.map(([folders, lines], at) =>
          file([...folders, `f${at}.py`].join('/'), lines),
        );
        const areas = divide(pieces, []);
        expect(areas.flatMap((area) => sourcesIn(area.pieces)).sort()).toEqual(
          sourcesIn(pieces).sort(),
        );
        expect(new Set(areas.map(({ name }) => name)).size).toBe(areas.length);
        for (const area of areas) expect(linesIn(area.pieces)).toBeLessThanOrEqual(MOST_LINES);
        expect(areas.length).toBeLessThanOrEqual(1 + (2 * linesIn(pieces)) / MOST_LINES);
      }),
      SEEDED,
    );
  });

  test('keeps a folder that fits whole, with the tests named after its files or itself', () => {
    const pieces = [
      'src/net/http.py',
      'src/net/util.py',
      'src/text/_wrap.ts',
      'src/text/util.py',
    ].map((path) => file(path, 900));
    const tests = [
      'tests/net/test_util.py',
      'tests/text/test_util.py',
      'tests/test_net.py',
      'src/text/wrap.test.ts',
      'tests/text/test_edges.py',
    ];
    expect(
      divide(pieces, tests).map((area) => [sourcesIn(area.pieces), area.tests.sort()]),
    ).toEqual([
      [
        ['src/net/http.py', 'src/net/util.py'],
        ['tests/net/test_util.py', 'tests/test_net.py'],
      ],
      [
        ['src/text/_wrap.ts', 'src/text/util.py'],
        ['src/text/wrap.test.ts', 'tests/text/test_edges.py', 'tests/text/test_util.py'],
      ],
    ]);
  });

  test('gives each part of a long file its lines, and the tests of the file', () => {
    const areas = divide(longFile('big.py', ['a', 'b', 'c', 'd']), ['test_big.py']);
    expect(areas.map(({ name, pieces, tests }) => [name, partsIn(pieces), tests])).toEqual([
      ['big.py (lines 1-2000)', [{ path: 'big.py', from: 1, to: 2000 }], ['test_big.py']],
      ['big.py (lines 2001-4000)', [{ path: 'big.py', from: 2001, to: 4000 }], ['test_big.py']],
    ]);
  });
});

describe('the definitions of a long file', () => {
  const found = (text: string, most: number) =>
    definitionsIn(text.split('\n'), most).map(({ name, from }) => `${name}@${from}`);

  test.each(['\n', '\r\n'])('start at their comments and decorators, with %j', (end) => {
    const text =
      'import os\n\n# Why.\n@cache\ndef one(\n    a,\n):\n\n    return a\ndef two():\n    pass\n';
    expect(found(text.replaceAll('\n', end), 8)).toEqual(['@1', 'one@3', 'two@10']);
  });

  test('are found in languages with braces', () => {
    const text =
      'func (s *S) One() {\n\tx()\n}\n\n/**\n * Why.\n */\nexport function two() {\n  y();\n}\nstatic int three(void)\n{\n  z();\n}';
    expect(found(text, 7)).toEqual(['One@1', 'two@5', 'three@11']);
  });

  test('are the methods of a class that is too long itself', () => {
    const text =
      'class Big:\n    size = 1\n\n    def one(self):\n        pass\n\n    def two(self):\n        pass';
    expect(found(text, 4)).toEqual(['Big@1', 'one@4', 'two@7']);
  });

  test('hold every line once and in order, and none is too long, whatever the text', () => {
    const aLine = fc.constantFrom('', 'def f():', '  x', '    y', '}', '# c', '\t@d');
    fc.assert(
      fc.property(fc.array(aLine, { maxLength: 80 }), (lines) => {
        const parts = definitionsIn(lines, 7);
        expect(parts.flatMap((part) => part.lines)).toEqual(lines);
        for (const part of parts) {
          expect(part.lines.length).toBeLessThanOrEqual(7);
          expect(lines[part.from - 1]).toBe(part.lines[0]);
        }
      }),
      SEEDED,
    );
  });
});

describe('choosing', () => {
  const AREAS = divide(
    [
      ...['examples/demo.py', 'lib/a.py', 'lib/b.py', 'lib/c.py'].map((path) => file(path)),
      ...longFile('lib/big.py', ['one', 'two', 'three', 'four']),
    ],
    ['tests/test_c.py'],
  );
  const [A, B, C, BIG_1, BIG_2, DEMO] = [
    'lib/a.py',
    'lib/b.py',
    'lib/c.py',
    'lib/big.py (lines 1-2000)',
    'lib/big.py (lines 2001-4000)',
    'examples/demo.py',
  ];
  const survey = ({ signals = [], states = {}, otherwise = 'unread', focus = [] } = {}) => ({
    areas: AREAS,
    focus: focusOn(AREAS, focus),
    signals: signalsByArea(AREAS, signals),
    stateOf: ({ path }) => states[path] ?? otherwise,
    prefix: '',
  });
  const chosen = (given = {}, demand = {}) =>
    chooseAreas(survey(given), {
      open: [],
      freeTeams: 4,
      affordable: 9,
      isSteered: false,
      ...demand,
    }).map(({ name }) => name);
  const signal = (kind, path, more = {}) => ({ kind, path, amount: 1, detail: '', ...more });

  test('ranks by signals, those of tests and of single lines included, and puts examples last', () => {
    const signals = [
      signal('failing_test', 'tests/test_c.py'),
      signal('untested', 'lib/big.py', { lines: [2500] }),
      signal('warning', 'lib/b.py'),
      signal('untested', 'examples/demo.py'),
    ];
    expect(ranked(survey({ signals })).map(({ name }) => name)).toEqual([
      C,
      BIG_2,
      B,
      A,
      BIG_1,
      DEMO,
    ]);
  });

  test("takes the user's edits, then what was never read, then what only cih has changed", () => {
    const states = { 'lib/a.py': 'changed', 'lib/b.py': 'unread', 'lib/c.py': 'changed' };
    const signals = [
      signal('changed_since_last_run', 'lib/c.py'),
      signal('many_fixes', 'lib/a.py'),
    ];
    expect(chosen({ states, signals, otherwise: 'audited' })).toEqual([C, B, A]);
  });

  test('audits as many areas as teams are free, at least two, and no more than the budget covers', () => {
    const counts = [{}, { freeTeams: 1 }, { affordable: 3 }, { affordable: 0 }].map(
      (demand) => chosen({}, demand).length,
    );
    expect(counts).toEqual([4, 2, 3, 1]);
  });

  test.each([
    ['lib/b.py', '', B],
    ['lib.c', '', C],
    ['lib/big.py', 'three() drops the last row', BIG_2],
    ['#7', 'File "lib/c.py", line 3', C],
    ['the parser', '', A],
  ])(
    'makes one audit while the ledger fills the teams, where its best lie: %s %s',
    (scope, text, area) => {
      expect(chosen({}, { freeTeams: 0, open: [{ value: 0.9, scope, text }] })).toEqual([area]);
    },
  );

  test('makes no audit once all is read, unless something is open or the user has steered', () => {
    const open = [{ value: 0.9, scope: 'lib/b.py', text: '' }];
    const found = [{}, { open, freeTeams: 3 }, { isSteered: true }].map((demand) =>
      chosen({ otherwise: 'audited' }, demand),
    );
    expect(found).toEqual([[], [B], [A]]);
  });

  test.each([
    [['lib/b.py'], [B], []],
    [['./examples/', 'c'], [C, DEMO], []],
    [['lib/b.py', 'tests/test_c.py', 'lib/typo.py'], [B, C], ['lib/typo.py']],
    [['examples/**/*.py'], [DEMO], []],
    [['error handling in lib/c.py'], [C], ['error handling in lib/c.py']],
    [['lib/c.py', 'unicode'], [C, A, B, BIG_1], ['unicode']],
  ])('keeps to a focus of %j', (focus, areas, topics) => {
    expect([chosen({ focus }), focusOn(AREAS, focus).topics]).toEqual([areas, topics]);
  });
});

test('audits side by side leave the money and the calls for a team each', () => {
  const budget = { budget_usd: 50, max_unpriced_calls: null };
  const afterOne = { ...NOTHING_SPENT, usd: 30, dearest: { 'high-planner': 2 } };
  expect(affordableAudits(budget, NOTHING_SPENT)).toBe(5);
  expect(affordableAudits(budget, afterOne)).toBe(2);
  expect(affordableAudits({ ...budget, max_unpriced_calls: 12 }, NOTHING_SPENT)).toBe(2);
});

test('history counts fixes and changes, but no typo as a fix, and no commit that touches everything', () => {
  const all = Array.from({ length: 50 }, (_, at) => `f${at}.py`);
  const commits = [
    ...['Fix the sum', 'fix: a crash', 'Add a prefix', 'Fix typos'].map((subject) => ({
      subject,
      paths: ['f0.py'],
    })),
    ...['Fix style', 'Fix style again', 'Reformat'].map((subject) => ({ subject, paths: all })),
  ];
  expect(historySignals(commits).map(({ kind, path, amount }) => [kind, path, amount])).toEqual([
    ['changes_often', 'f0.py', 4],
    ['many_fixes', 'f0.py', 2],
  ]);
});

test("a check's findings are placed, whichever way its tool prints them", () => {
  const output =
    './a.py:3:1: F401 unused\r\nE722 bare except\n --> a.py:9:5\n  |\na.ts(4,2): error TS2322\nSee docs.example.org\nFound 3 errors.';
  const resolve = (name: string) => (/^(\.\/)?a\./.test(name) ? name.replace('./', '') : null);
  expect(
    checkSignals(output, resolve).map(({ path, lines, detail }) => [path, lines, detail]),
  ).toEqual([
    ['a.py', [3], './a.py:3:1: F401 unused'],
    ['a.py', [9], 'E722 bare except --> a.py:9:5 |'],
    ['a.ts', [4], 'a.ts(4,2): error TS2322'],
  ]);
});

test('lines are shown as ranges', () => {
  expect(asRanges([20, 3, 4, 7])).toBe('3-7, 20');
});
