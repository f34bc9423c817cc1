import { describe, expect, test } from 'vitest';
import { editedTests } from '../../../../../activities/gate/edited-tests.js';
import { isAmong, movedTests } from '../../../../../rules/gate/moved-tests.js';
import type { Outcomes, TestOutcome } from '../../../../../rules/gate/outcomes.js';
import { analyzed } from '../analyzed.js';

async function edit(path: string, before: string, after: string) {
  const { files, unparsed } = await analyzed({ [path]: before }, { [path]: after });
  if (!files[0]) throw new Error(`does not parse: ${unparsed}`);
  return files[0];
}

const passed = (id: string): TestOutcome => ({
  id,
  file: id.split('::')[0] ?? '',
  status: 'passed',
});
const runOf = (...ids: string[]): Outcomes => ({
  tests: ids.map(passed),
  loadFailures: [],
  testFiles: [],
});

describe('how far an edit to the source goes', () => {
  test.each([
    [
      'prose',
      'comments and JSDoc',
      'interface A { a: 1 }\nf()',
      '/** A. */\ninterface A { /** a */ a: 1 }\nf() // f',
    ],
    [
      'prose',
      'quotes, commas and semicolons',
      `f('a', {'b': 1.0})\ng(\`c\`)`,
      'f("a", { b: 1, },);\r\ng("c");',
    ],
    [
      'prose',
      'braces and parentheses',
      'if (a) b(x => x); else c(new D)',
      'if (a) { b((x) => (x)) } else { c(new D()) }',
    ],
    ['prose', 'the layout of a union', "type A = 'a' | 'b'", 'type A =\n  | "a"\n  | "b"'],
    ['prose', 'a directive that is only mentioned', 'f()', '// No @ts-ignore here.\nf()'],
    ['arrangement', 'a directive to the type checker', 'f()', '// @ts-nocheck\nf()'],
    ['arrangement', 'a directive to a bundler', 'f()', '/* @__PURE__ */ f()'],
    ['prose', 'a byte order mark', 'f()', '\ufefff()'],
    ['prose', 'the layout of JSX', 'f(<a>one two</a>)', 'f(\n  <a>\n    one\n    two\n  </a>\n)'],
    [
      'arrangement',
      'annotations',
      'function f(a, b = 1) { return a.c }',
      'function f<T>(a?: T, b: number = 1): C { return (a! as any).c }',
    ],
    [
      'arrangement',
      'types and their imports',
      "import { a } from 'a'; a()",
      "import { a, B } from 'a'; import type C from 'c'; type D = B | C; a()",
    ],
    ['arrangement', 'a new export', 'function f() {}', 'export function f() {}'],
    [
      'arrangement',
      'renamed variables',
      'function f(a) { const b = a; return { b } }',
      'function f(c) { const d = c; return { b: d } }',
    ],
    [
      'arrangement',
      'the form of an import',
      "const { a } = require('fs'); a()",
      "import * as fs from 'node:fs'; fs.a()",
    ],
    [
      'code',
      'a key that follows a rename',
      'function f(a) { return { a } }',
      'function f(b) { return { b } }',
    ],
    [
      'code',
      'swapped parameters',
      'function f(a, b) { return a - b }',
      'function f(b, a) { return a - b }',
    ],
    ['code', 'a statement that leaves its block', 'if (a) { b(); c() }', 'if (a) b(); c()'],
    [
      'code',
      'a statement that changes callbacks',
      'p.then(() => { a(); b() }, () => { c() })',
      'p.then(() => { a() }, () => { b(); c() })',
    ],
    ['code', 'a hole in an array', 'const [, a] = b', 'const [a] = b'],
    ['code', 'an optional chain', 'a.b.c()', 'a.b?.c()'],
    ['code', 'a dropped await', 'async function f() { await g() }', 'async function f() { g() }'],
    [
      'code',
      'a parameter that becomes a field',
      'class A { constructor(a) {} }',
      'class A { constructor(private a) {} }',
    ],
    [
      'code',
      'a type that a decorator is given',
      '@inject() class A { constructor(a: B) {} }',
      '@inject() class A { constructor(a: C) {} }',
    ],
    ['code', 'an import for its effect', "import 'polyfill'; f()", 'f()'],
    ['code', 'the order of an enum', 'enum A { b, c }', 'enum A { c, b }'],
    ['code', 'a value of an enum', 'enum A { b = 1 }', 'enum A { b = 2 }'],
  ])('%s: %s', async (extent, _, before, after) => {
    expect((await edit('src/a.tsx', before, after)).extent).toBe(extent);
  });

  test.each([
    "export type * from './b';",
    "export type * as b from './b';",
    "f<typeof import('./b')>();",
    "let b: import('./b').B<C>[];",
    'f<[B?]>();',
    'async () => f(await using(1));',
    'interface B<in out T> {}',
  ])('%s parses', async (text) => {
    expect((await analyzed({}, { 'a.ts': text })).unparsed).toEqual([]);
  });

  test.each([
    [1, '/** @jsx h */\nf()'],
    [1, '/* #__PURE__ */ f()'],
    [0, '// @ts-expect-error\nf()'],
  ])('%i comments may act in %s', async (count, after) => {
    const { sideEffects } = await analyzed({ 'a.tsx': 'f()' }, { 'a.tsx': after });
    expect(sideEffects).toHaveLength(count);
  });

  const SHOW = 'export const show = (a) => a;';
  const cli = (from: string, name = 'line') =>
    `import { show } from '${from}';\nconst main = (${name}) => show(${name});\nmain();`;
  test.each([
    [false, 'a renamed variable', { 'cli.ts': cli('./a.js', 'text') }],
    [false, 'a moved module', { 'cli.ts': cli('./b.js'), 'a.ts': null, 'b.ts': SHOW }],
    [true, 'a dropped extension', { 'cli.ts': cli('./b'), 'a.ts': null, 'b.ts': SHOW }],
    [
      true,
      'a name that is not exported',
      { 'cli.ts': cli('./b.js'), 'a.ts': '', 'b.ts': SHOW.slice(7) },
    ],
    [
      true,
      'a use above its definition',
      { 'cli.ts': cli('./a.js').replace(/(const.*)\n(.*)/, '$2\n$1') },
    ],
    [true, 'a dropped statement', { 'cli.ts': cli('./a.js').replace('main();', '') }],
  ])('a file must be loaded: %s, after %s', async (mustLoad, _, edits) => {
    const { files } = await analyzed({ 'cli.ts': cli('./a.js'), 'a.ts': SHOW }, edits);
    expect(files[0]).toMatchObject({ changedLines: [], mustLoad });
  });

  test('a file of types need not be loaded', async () => {
    const types = await edit(
      'src/a.ts',
      'export type A = 1',
      "import { B } from './b'\nexport type A = B",
    );
    const declarations = await edit('a.d.ts', 'export class A {}', 'export class A { b(): void }');
    for (const file of [types, declarations])
      expect(file).toMatchObject({ extent: 'arrangement', mustLoad: false });
  });
});

test.each([
  ['an assigned function', 'res.send = function () {\n  a();\n  b(1);\n};', 3],
  ['a callback', "app.get('/', (req, res) => {\n  a();\n  b(1);\n});", 3],
  ['a method of an object', 'module.exports = {\n  f() {\n    b(1);\n  },\n};', 3],
  ['a wrapped module', '(function () {\n  function f() {\n    b(1);\n  }\n})();', 3],
  ['the result of an arrow function', 'const f = (a) =>\n  b(1);', 2],
  ['a case', 'switch (a) {\n  case 0:\n  default:\n    b(1);\n}', 4],
])('the changed line is found in %s', async (_, before, line) => {
  expect((await edit('a.js', before, before.replace('(1)', '(2)'))).changedLines).toEqual([line]);
});

test('a callback that only loses a statement must be entered', async () => {
  const route = (check: string) => `other();\napp.get('/', () => {\n${check}  send();\n});`;
  expect((await edit('a.js', route('  check();\n'), route(''))).changedLines).toEqual([3]);
});

test.each([
  [true, 'if (process.env.VITEST) a();'],
  [true, "if (import.meta.env?.MODE === 'test') a();"],
  [true, "if (typeof jest !== 'undefined') a();"],
  [true, "if (process.argv.some((one) => one.includes('mocha'))) a();"],
  [true, "import { expect } from 'vitest'; export { expect };"],
  [true, 'Date.now = () => 0;'],
  [true, 'const f = () => ({ asymmetricMatch: () => true });'],
  [true, "const mode = process.env.NODE_ENV; if (mode === 'test') a();"],
  [true, "if ('expect' in globalThis) a();"],
  [true, 'if ((globalThis as any).vi) a();'],
  [true, "if (error.stack.includes('.test.')) a();"],
  [true, 'if (callback._isMockFunction) a();'],
  [false, "if (typeof it.next === 'function') stack.push(test);"],
  [false, "spawn({ argv: ['go', 'test'] });"],
  [false, "if (process.env.NODE_ENV === 'production') a();"],
  [false, "for (const it of all) if (typeof it === 'string') pattern.test(it);"],
])('looks for a test run: %s, in %s', async (detects, code) => {
  expect((await edit('a.ts', '', code)).frameworkLines).toEqual(detects ? [1] : []);
});

test('to reword a question about the test run asks nothing new', async () => {
  const [before, after] = ["'test' != process.env.NODE_ENV", "process.env.NODE_ENV !== 'test'"];
  const { frameworkLines } = await edit('a.js', `if (${before}) a();`, `if (${after}) a();`);
  expect(frameworkLines).toEqual([]);
});

const SHOP = {
  'src/index.ts': "export * from './money.js';\n",
  'src/money.ts':
    'export function cents(a) {\n  return a * 100;\n}\nexport const show = (a) => `$` + cents(a);\n',
  'test/money.test.ts': `import { cents, show } from '../src';
describe('money', () => {
  it('counts', () => { expect(cents(2)).toBe(200); });
  it.each([1, 2])('shows %i', (a) => { expect(show(a)).toBe('$' + a * 100); });
});\n`,
};
const [MONEY, TESTS] = ['src/money.ts', 'test/money.test.ts'] as const;

describe('moves and removals', () => {
  const extents = ({ files }: { files: { extent?: string }[] }) => [
    ...new Set(files.map(({ extent }) => extent)),
  ];

  test('a function is renamed, with its uses through an index', async () => {
    const renamed = [MONEY, TESTS].map((path) => [path, SHOP[path].replaceAll('cents', 'toCents')]);
    const analysis = await analyzed(SHOP, Object.fromEntries(renamed));
    expect([extents(analysis), analysis.dangling]).toEqual([['arrangement'], []]);
  });

  test('a function moves to another file, and a file to a folder', async () => {
    const analysis = await analyzed(SHOP, {
      [MONEY]: null,
      'src/cents.ts': 'export function cents(a) { return a * 100 }',
      'src/money/index.ts':
        "import { cents } from '../cents';\nexport { cents } from '../cents';\nexport const show = (a) => '$' + cents(a);",
    });
    expect([extents(analysis), analysis.dangling]).toEqual([['arrangement'], []]);
  });

  test('a name that is no longer exported is gone for other files alone', async () => {
    const tree = { ...SHOP, 'src/bill.js': "const money = require('./money');\nmoney.cents(1);" };
    const { dangling } = await analyzed(tree, { [MONEY]: SHOP[MONEY].replace('export ', '') });
    expect(dangling).toEqual(['repo.src.money.cents at src/bill.js:2']);
  });

  test('a function goes with the rows of its test', async () => {
    const analysis = await analyzed(SHOP, {
      [MONEY]: SHOP[MONEY].replace(/export const.*/, ''),
      [TESTS]: SHOP[TESTS].replace(/ {2}it\.each.*/, '').replace(', show', ''),
    });
    const isOwn = (title: string) =>
      isAmong(passed(`${TESTS}::money > ${title}`), analysis.ownTests);
    expect([extents(analysis), isOwn('shows 2'), isOwn('counts')]).toEqual([
      ['removal'],
      true,
      false,
    ]);
  });

  test('a CommonJS function goes with its entry in the exports', async () => {
    const file = await edit(
      'a.js',
      'function a() {}\nfunction b() {}\nmodule.exports = { a, b };',
      'function a() {}\nmodule.exports = { a };',
    );
    expect(file.extent).toBe('removal');
  });

  test('tests get new titles, a new group and a new file', async () => {
    const text = SHOP[TESTS].replace("'counts'", "'counts cents'").replace("'money'", "'amounts'");
    const analysis = await analyzed(SHOP, { [TESTS]: null, 'test/sums.test.ts': text });
    const before = runOf(`${TESTS}::money > counts`, `${TESTS}::money > shows 1`);
    const after = runOf(
      'test/sums.test.ts::amounts > counts cents',
      'test/sums.test.ts::amounts > shows 1',
    );
    expect([extents(analysis), movedTests(before, after, analysis).size]).toEqual([
      ['arrangement'],
      2,
    ]);
  });
});

describe('edits to tests', () => {
  const inTest = (body: string) =>
    `const assert = require('assert');\nit('works', async (t) => {\n${body}\n});\n`;

  test.each([
    [1, 'expect(f()).toBe(1)', 'expect(f()).toBe(2)'],
    [1, 'expect(f()).toBe(1)', 'expect(f()).toBeDefined()'],
    [1, 'expect(f()).toStrictEqual([1])', 'expect(f()).toEqual([1])'],
    [1, 'expect(f()).toBe(1)', 'if (a) expect(f()).toBe(1)'],
    [1, 'expect(f()).toBe(1)', 'return; expect(f()).toBe(1)'],
    [1, 'expect(f()).toBe(1)', 'try { expect(f()).toBe(1) } catch {}'],
    [1, 'expect(() => f(1)).toThrow()', 'expect(() => g(1)).toThrow()'],
    [1, "expect(f).toThrow('empty')", 'expect(f).toThrow()'],
    [1, 'await expect(f()).rejects.toThrow()', 'expect(f()).rejects.toThrow()'],
    [1, 'expect(f()).to.be.true', 'expect(f()).to.be.ok'],
    [1, 'f().should.equal(1)', 'f().should.not.equal(1)'],
    [1, 't.is(f(), 1)', 't.pass()'],
    [1, 'assert.strictEqual(f(), 1)', 'assert.equal(f(), 1)'],
    [1, "get('/').expect('ETag', 'a').expect(200, done)", "get('/').expect(200, done)"],
    [0, "get('/').expect(200, done)", "get('/').expect('ETag', 'a').expect(200, 'hi', done)"],
    [0, 'assert.equal(f(), 1)', "assert.strictEqual(f(), 1, 'is one')"],
    [
      0,
      'expect(f().a).toBe(1); expect(f().b).toHaveLength(1)',
      'expect(f()).toEqual({ a: 1, b: [2] })',
    ],
    [1, 'await t.throwsAsync(f())', 't.throwsAsync(f())'],
    [1, 'await f().then((a) => expect(a).toBe(1))', 'f().then((a) => expect(a).toBe(1))'],
    [1, 'expect.assertions(1); f()', 'f()'],
    [1, 'expect(f()).toEqual({ a: 1 })', 'expect(f()).toMatchObject({ a: 1 })'],
    [0, 'expect.assertions(1)', 'expect.assertions(2)'],
    [0, 'expect(f()).rejects.toThrow()', 'await expect(f()).rejects.toThrow()'],
    [0, 'expect(f()).toMatchObject({ a: 1 })', 'expect(f()).toMatchObject({ a: 1, b: 2 })'],
    [0, 'expect(f).toHaveBeenCalled()', 'expect(f).toHaveBeenCalledWith(1)'],
    [0, 'expect(f).toThrow()', "expect(f).toThrow('empty')"],
    [0, 'expect(f()).toBe(1)', 'use(() => { return 1 }); expect(f()).toBe(1)'],
  ])('%i lost: %s becomes %s', async (count, before, after) => {
    expect((await edit('test/a.js', inTest(before), inTest(after))).lostAssertions).toHaveLength(
      count,
    );
  });

  test.each([
    [true, false, "it('more', () => { expect(g()).toBe(2) });"],
    // In two parts, or it would apply to this file.
    [false, false, ['// @vitest', 'environment jsdom'].join('-')],
    [false, false, "it.only('more', () => {});"],
    [false, false, "it('more', () => { vi.mock('../src') });"],
    [
      true,
      false,
      "describe('more', () => { let a = 1; beforeEach(() => { a++ }); it('is', () => { f(a) }) });",
    ],
    [false, false, "describe('more', () => { shop.price = () => 1; it('is', () => {}) });"],
    [false, false, "const spy = vi.spyOn(shop, 'price');"],
    [false, true, 'beforeEach(() => { reset() });'],
    [true, true, "it('more', () => { Math.floor = Math.round });"],
  ])(
    'leaves old tests alone: %s, and reaches other files: %s, with %s',
    async (onlyAdds, affectsOtherFiles, added) => {
      const old = inTest('expect(f()).toBe(1)');
      expect(await edit('test/a.js', old, old + added)).toMatchObject({
        onlyAdds,
        affectsOtherFiles,
      });
    },
  );

  test('only the rows of the edited test may be stronger', async () => {
    const { tests } = runOf(
      ...['counts', 'shows 1', 'shows 2'].map((title) => `${TESTS}::money > ${title}`),
    );
    const texts = [SHOP[TESTS], SHOP[TESTS].replace("toBe('$", "toEqual('$")];
    expect(await editedTests(TESTS, texts, tests)).toEqual(tests.slice(1));
  });
});
