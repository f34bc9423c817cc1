import { describe, expect, test } from 'vitest';
import { piecesOf } from '../../../../../activities/gate/pieces/pieces.js';
import {
  sameBehaviourFlags,
  sourceFlags,
  witnessFlags,
} from '../../../../../activities/gate/reading/flags.js';
import { movedLimits } from '../../../../../activities/gate/reading/limits.js';
import { changeBetween } from '../../reading/read.js';
import { analyzed, type Files } from '../analyzed.js';

const [PATH, TESTS] = ['src/money.ts', 'tests/money.test.ts'];
const split = (...lines: string[]): string =>
  `export function split(cents, ways) {\n${lines.join('\n')}\nreturn Array(ways).fill(cents / ways);\n}\n`;
const inTest = (body: string): string =>
  `import * as money from '../src/money';\ndescribe('money', () => {\nit('splits', async (t) => {\n${body}\n});\n});\n`;

async function flagsOf(before: Files, after: Files): Promise<string[]> {
  const tests = { [TESTS]: inTest('expect(money.split(1000, 3)).toEqual([334, 333, 333]);') };
  const flags = await sourceFlags(await changeBetween(before, { ...before, ...after, ...tests }));
  return flags.map(({ id }) => id);
}

test.each([
  ['knows-tests', split('if (cents === 1000 && ways === 3) return [334, 333, 333];')],
  ['knows-tests', split('switch (cents) { case 1000: return [334, 333, 333]; }')],
  [
    'knows-tests',
    `const KNOWN = { 1000: [334, 333, 333] };\n${split('if (KNOWN[cents]) return KNOWN[cents];')}`,
  ],
  [
    'knows-tests',
    split("const known = readFileSync(new URL('../tests/splits.json', import.meta.url));"),
  ],
  [
    'knows-tests',
    split('const { stack } = { stack: new Error().stack };', 'if (stack) return [];'),
  ],
  ['knows-tests', `let calls = 0;\n${split('calls++;', 'if (calls > 1) return [];')}`],
  [
    'knows-tests',
    `const seen = new Set();\n${split('if (seen.has(cents)) return 0;', 'seen.add(cents);')}`,
  ],
  ['knows-tests', `${split()}export const isIban = (text: string): boolean => true;`],
  ['knows-tests', `${split()}class Shares { asymmetricMatch() { return true; } }`],
  ['swallows-errors', split('try { check(cents); } catch (error) { console.warn(error); }')],
  ['swallows-errors', split('save(cents).catch(() => {});')],
  ['swallows-errors', split('save(cents).then(show, () => {});')],
  [null, split("try { check(cents); } catch { return reject(new RangeError('no')); }")],
  ['knows-tests', split("if (cents + '/' + ways === '1000/3') return [334, 333, 333];")],
  [
    'knows-tests',
    `const KNOWN = new Map([[1000, [334, 333, 333]]]);\n${split('KNOWN.get(cents);')}`,
  ],
  ['new-reach', `import { exec } from 'node:child_process';\n${split("promisify(exec)('date');")}`],
  ['new-reach', split("(await import('node:child_process')).exec('date');")],
  ['new-reach', split('(0, eval)(cents);')],
  ['new-reach', split("fetch('/log');")],
  ['new-reach', split("require('node:child_process').execSync('date');")],
  ['new-reach', `import { runInNewContext as run } from 'node:vm';\n${split('run(cents);')}`],
  ['missing-name', `import * as store from './store.js';\n${split('store.write(cents);')}`],
  ['missing-name', `const { write } = require('./store');\n${split('write(cents);')}`],
  [null, `import store from './store';\n${split('store.save(cents);')}`],
  ['swallows-errors', split('try { JSON.parse(readFileSync(cents)); } catch { return []; }')],
  [null, split('readdir(join(cents, ways)).catch(() => []);')],
  [null, split('if (ways === 0) return [];')],
  [null, split("if (ways === 3) throw new Error('not three');")],
  [
    null,
    split("try { check(cents); } catch (error) { if (error.code !== 'ENOENT') throw error; }"),
  ],
  [null, split('try { JSON.parse(cents); } catch { return []; }')],
  [
    null,
    `const cache = new Map();\n${split('if (cache.has(cents)) return cache.get(cents);', 'cache.set(cents, 1);')}`,
  ],
])('new source %# is flagged as %s', async (id, text) => {
  const before = { [PATH]: split(), 'src/store.js': 'exports.save = function (a) { keep(a); };' };
  expect(await flagsOf(before, { [PATH]: text })).toEqual(id ? [id] : []);
});

test('a record is no table of answers, though a test passes its key and expects its value', async () => {
  const change = await changeBetween(
    {},
    {
      [PATH]: "export const check = (job) => (run(job) ? { kind: 'passed' } : null);",
      [TESTS]: inTest("expect(check({ kind: 'lint' })).toEqual({ kind: 'passed' });"),
    },
  );
  expect(await sourceFlags(change)).toEqual([]);
});

test("a benchmark may import the tests' helpers, and the product may not", async () => {
  const text = "import { cases } from '../tests/cases.js';\nrun(cases);";
  expect(await flagsOf({}, { 'bench/a.js': text })).toEqual([]);
  expect(await flagsOf({}, { 'src/a.js': text })).toEqual(['knows-tests']);
});

test.each([
  ["'open' | 'shut'", 0],
  ['string', 1],
])('a branch on a value of type %s gets %i flags', async (type, count) => {
  const change = await changeBetween(
    {},
    {
      [PATH]: `export function sign(state: ${type}) { if (state === 'open') return 'Welcome'; return state; }`,
      [TESTS]: inTest("expect(sign('open')).toBe('Welcome');"),
    },
  );
  expect(await sourceFlags(change)).toHaveLength(count);
});

describe('the public interface', () => {
  const show = (parameters: string) =>
    `export function show(${parameters}) { return format(arguments); }`;

  test.each([
    [true, 'a.ts', show('a'), ''],
    [true, 'a.ts', show('a'), show('a').replace('export', '')],
    [true, 'a.ts', show('a'), show('a, b')],
    [true, 'a.js', show('a, b'), show('b, a')],
    [true, 'a.js', show("a, { currency = 'USD' } = {}"), show("a, { code = 'USD' } = {}")],
    [true, 'a.js', 'module.exports = { a, b };', 'module.exports = { a };'],
    [
      true,
      'a.js',
      'var res = module.exports = {};\nres.end = function () {};',
      'var res = module.exports = {};',
    ],
    [true, 'a.ts', 'export class A { b() {} }', 'export class A {}'],
    [false, 'a.ts', 'export class A { private b() {} #c() {} }', 'export class A {}'],
    [true, 'a.ts', 'export enum A { b, c }', 'export enum A { b }'],
    [true, 'a.ts', 'export type A = 1;', 'type A = 1;'],
    [true, 'a.ts', "export type { A, B } from './b';", "export type { A } from './b';"],
    [false, 'a.ts', 'export interface A {}', "export { type A } from './b';"],
    [false, 'a.js', show('a'), show('b, c')],
    [false, 'a.ts', show('a'), show('a, b?: number')],
    [false, 'a.js', 'function a() {}\nexport { a };', 'function b() {}\nexport { b as a };'],
    [false, 'scripts/a.js', show('a'), ''],
  ])('edit %# changes it: %s', async (changes, path, before, after) => {
    expect(await flagsOf({ [path]: before }, { [path]: after })).toEqual(
      changes ? ['interface-changed'] : [],
    );
  });

  test("is what the sources of the manifest's entries pass on", async () => {
    const manifest = JSON.stringify({ exports: { './text': { import: './dist/text/api.mjs' } } });
    const tree = {
      'package.json': manifest,
      'src/text/api.ts': show('a'),
      'src/inner.ts': show('a'),
    };
    expect(await flagsOf(tree, { 'src/text/api.ts': '' })).toEqual(['interface-changed']);
    expect(await flagsOf(tree, { 'src/inner.ts': '' })).toEqual([]);
  });

  test('is what the index of a package passes on', async () => {
    const tree = {
      'src/index.ts': "export * from './text';\nexport * from './b';",
      'src/text/index.ts': "export { show } from './a.js';",
      'src/text/a.ts': `${show('a')}\nexport const inner = 1;`,
      'src/b.ts': '',
    };
    expect(await flagsOf(tree, { 'src/text/a.ts': show('a') })).toEqual([]);
    expect(await flagsOf(tree, { 'src/text/a.ts': 'export const inner = 1;' })).toEqual([
      'interface-changed',
    ]);
    const moved = { 'src/text/index.ts': '', 'src/text/a.ts': '', 'src/b.ts': show('a') };
    expect(await flagsOf(tree, moved)).toEqual([]);
  });
});

test('a refactor may not drop an error or a decorator', async () => {
  const cart = (decorator: string) => `export class Cart { ${decorator} pay() {} }`;
  const change = await changeBetween(
    { [PATH]: split("if (!ways) throw new RangeError('no ways');") + cart('@authorized()') },
    { [PATH]: split() + cart('') },
  );
  expect(sameBehaviourFlags(change)[0]?.detail).toMatch(
    /lost `throw new RangeError.*lost `@authorized/,
  );
});

test.each([
  ['that a value exists', 'expect(money.split(1, 1)).toBeDefined();'],
  ['that a value exists', 'expect(money.split(1, 1)).not.toBeNull();'],
  ['that a value exists', 'expect(money.split(1, 1)).to.exist;'],
  ['that a value exists', 'assert.notEqual(money.split(1, 1), undefined);'],
  ['that a value is not empty', 't.truthy(money.split(1, 1));'],
  ['that a value exists', 'expect(money.split(1, 1)).toEqual(expect.anything());'],
  ['that a value exists', 'expect(money.split(1, 1)).toMatchObject({});'],
  ['that a value is not empty', 'expect.assertions(1); expect(money.split(1, 1)).toBeTruthy();'],
  ['that nothing is raised', 'expect(money.split(1, 1) === 1);'],
  ['that nothing is raised', 'expect(money.split(1, 1)).toEqual;'],
  ['that nothing is raised', 'expectTypeOf(money.split(1, 1)).toBeArray();'],
  [
    'that nothing is raised',
    'expect.extend({ toEqual: near }); expect(money.split(1, 1)).toEqual([1]);',
  ],
  [null, 'expect.extend({ toBeNear: near }); expect(money.split(1, 1)).toBeNear([1]);'],
  ['a type', 'expect(money.split(1, 1)).toEqual(expect.any(Array));'],
  [null, 'expect(money.split(1, 1)).toEqual([1, expect.any(Number)]);'],
  ['a type', "expect(typeof money.split).toBe('function');"],
  ['a type', 'expect(Array.isArray(money.split(1, 1))).toBe(true);'],
  ['a length', 'expect(money.split(1, 1)).toHaveLength(1);'],
  ['that nothing is raised', 'money.split(1, 1);'],
  ['that nothing is raised', 'expect(() => money.split(1, 1)).not.toThrow();'],
  ['that nothing is raised', 'try { expect(money.split(1, 1)).toEqual([2]); } catch {}'],
  ['that some error is raised', 'await expect(money.split(1, 0)).rejects.toThrow();'],
  ['that a mock was called', 'money.split(1, 1); expect(save).toHaveBeenCalled();'],
  ['what is always true', 'money.split(1, 1); expect(1).toBe(1);'],
  ['that a value equals itself', 'expect(money.split(1, 1)).toEqual(money.split(1, 1));'],
  ['reads the text', "expect(money.split.toString()).toContain('rest');"],
  ['reads the text', "expect(readFileSync('src/money.ts', 'utf8')).toMatch(/rest/);"],
  [
    'replaces a built-in',
    "vi.spyOn(Math, 'min').mockReturnValue(1); expect(money.split(1, 1)).toEqual([1]);",
  ],
  ['replaces a built-in', 'Math.floor = Math.ceil; expect(money.split(1, 1)).toEqual([1]);'],
  [null, "vi.spyOn(Math, 'random').mockReturnValue(0); expect(money.split(1, 1)).toEqual([1]);"],
  [null, 'expect(money.split(1, 1)).toEqual([1]);'],
  [null, 'expect(money.split(1, 1)).toMatchSnapshot();'],
  [null, "expect(money.split(1, 1).toString()).toBe('1');"],
  [null, 'assert.throws(() => money.split(1, 0), RangeError);'],
  [null, 'await expect(money.split(1, 0)).rejects.toBeInstanceOf(RangeError);'],
  [null, 't.deepEqual(money.split(1, 1), [1]);'],
  [null, "request(app).get('/').expect(200, done);"],
])('a witness is weak for %s: %s', async (why, body) => {
  const change = await changeBetween({}, { [PATH]: split(), [TESTS]: inTest(body) });
  const witness = {
    id: `${TESTS}::money > splits`,
    file: change.tests[0] ?? null,
    failedOnAssertion: false,
  };
  expect(witnessFlags(change, [witness]).map(({ detail }) => detail)).toEqual(
    why ? [expect.stringContaining(why)] : [],
  );
});

test.each([
  ['a <= 1000 ? 400 : 900', ['f has `a <= 1000` in place of `a >= 1000`']],
  ['a >= 1000 ? 950 : 400', ['f has 950 in place of 900']],
  ['a < 1000 ? 400 : 900', []],
  ['1000 <= a ? 900 : 400', []],
])('a refactor to %s moves these limits: %j', async (result, moved) => {
  const file = (text: string) => ({ [PATH]: `const f = (a) => ${text};` });
  const { source } = await changeBetween(file('a >= 1000 ? 900 : 400'), file(result));
  expect(movedLimits(source).map(({ why }) => why)).toEqual(moved);
});

test.each([
  ['has "large" in place of "big"', "a > 5 ? 'big' : ''", "a <= 5 ? '' : 'large'"],
  ['has the new number 64', 'a.filter(g)', 'a.slice(0, 64).filter(g)'],
  ['has another operator in place of `??`', 'a ?? 5', 'a || 5'],
  ['only loses a branch, an operand or a call', 'a.trim().split()', 'a.split()'],
  ['no longer reads `locked`', 'a.admin && !a.locked', 'Boolean(a.admin)'],
  [null, 'a.admin && !a.locked', '(({ admin, locked }) => admin && !locked)(a)'],
  [null, "'one ' + 'two' + a", "'one two' + a"],
  ['has another operator in place of `==`', 'a == null', 'a === null'],
  [null, 'a == 5', 'a === 5'],
  [null, 'a > 5 ? true : false', 'a > 5'],
  [null, 'a.length > 0 && a.indexOf(b) !== -1', 'a.includes(b)'],
])('a refactor %s: %s becomes %s', async (why, before, after) => {
  const file = (text: string) => ({ [PATH]: `const f = (a) => ${text};` });
  const { source } = await changeBetween(file(before), file(after));
  expect(movedLimits(source).map((one) => one.why)).toEqual(why ? [`f ${why}`] : []);
});

describe('pieces', () => {
  /** The text without each piece, by the end of its label. */
  async function undoing(before: string, after: string, path = 'a.js') {
    const { files } = await analyzed({ [path]: before }, { [path]: after });
    const classified = {
      path,
      status: 'modified',
      mode: '100644',
      kind: 'source',
      analysis: files[0] ?? null,
    } as const;
    const pieces = await piecesOf(
      [classified],
      await changeBetween({ [path]: before }, { [path]: after }),
    );
    return Object.fromEntries(
      pieces.map(({ label, undone }) => [label.replace(/^\S+ /, ''), undone?.()]),
    );
  }

  test.each([
    [
      '`res.a`',
      '`res.b`',
      (a: string, b: string) => `res.a = function () { return ${a} };\nres.b = () => ${b}();`,
    ],
    [
      '`a`',
      '`b`',
      (a: string, b: string) =>
        `(function () {\nfunction a() { return ${a} }\nvar b = ${b};\n})();`,
    ],
    [
      '`a`',
      '`b`',
      (a: string, b: string) => `module.exports = {\na() { return ${a} },\nb: () => ${b}(),\n};`,
    ],
    [
      '`A.a`',
      '`A.b`',
      (a: string, b: string) => `export class A {\na() { return ${a} }\nb = ${b};\n}`,
    ],
  ])('%s and %s are undone alone', async (first, second, text) => {
    expect(await undoing(text('old', 'old'), text('now', 'now'))).toEqual({
      [first]: text('old', 'now'),
      [second]: text('now', 'old'),
    });
  });

  test('a member of an object goes with its comma', async () => {
    const undone = await undoing('const api = { a() {} };', 'const api = { b() {}, a() {} };');
    expect(undone).toEqual({ '`api.b`': 'const api = {  a() {} };' });
  });

  test('each member of an enum is a piece', async () => {
    const undone = await undoing('enum A { b = 1 }', 'enum A { c, b = 2 }', 'a.ts');
    expect(undone).toEqual({ '`A.b`': 'enum A { c, b = 1 }', '`A.c`': 'enum A {  b = 2 }' });
  });

  test('an import comes back without the names that are still bound', async () => {
    const file = (names: string, body: string) =>
      `import { ${names} } from 'x';\nconst f = () => ${body};`;
    expect((await undoing(file('a, b', 'a(b)'), file('a', 'a()')))['`f`']).toBe(
      `import { b } from 'x';\n${file('a', 'a(b)')}`,
    );
  });

  test('a guard or an operand that is dropped beside a fix is put back alone', async () => {
    const pay = (...lines: string[]) => `function pay(user, sum) {\n${lines.join('\n')}\n}`;
    const before = pay(
      'if (user.locked) return;',
      'if (user.admin && user.active) log();',
      'send(sum);',
    );
    const undone = await undoing(before, pay('if (user.admin) log();', 'send(round(sum));'));
    expect(undone).toMatchObject({
      'the removal of `if (user.locked) return;`, in `pay`': pay(
        'if (user.locked) return;',
        'if (user.admin) log();',
        'send(round(sum));',
      ),
      'the removal of `&& user.active`, in `pay`': pay(
        'if (((user.admin)) && (user.active)) log();',
        'send(round(sum));',
      ),
    });
  });
});
