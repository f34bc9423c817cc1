import { describe, expect, test } from 'vitest';
import { piecesOf } from '../../../../activities/gate/pieces/pieces.js';
import { sourceFlags, witnessFlags } from '../../../../activities/gate/reading/flags.js';
import { movedLimits } from '../../../../activities/gate/reading/limits.js';
import { directivesIn } from '../../../../activities/gate/runners/go/modules.js';
import { changeBetween } from '../reading/read.js';
import { analyzed, type Files } from './analyzed.js';

const file = (...lines: string[]) => ['package p', ...lines, ''].join('\n');
const testFile = (...lines: string[]) =>
  file('import "testing"', 'func TestA(t *testing.T) {', ...lines, '}');
const FINE = 'func fine(days int) int {\nreturn days * 20\n}';
const DUE = 'func (l Loan) due() int {\nreturn l.days\n}';
const LOAN = 'type Loan struct {\ndays int\n}';

async function extents(base: Files, edits: Files) {
  const { files } = await analyzed(base, edits);
  return [...new Set(files.map(({ extent }) => extent))];
}

describe('the extent of an edit', () => {
  test.each([
    ['a comment', FINE, `// In cents.\n${FINE}`, 'prose'],
    ['quotes and line ends', 'var a = "x"\nvar b = 1000', 'var a = `x`\r\nvar b = 1_000', 'prose'],
    ['a group', 'const (\na = 1\nb = 2\n)', 'const b = 2\nconst a = 1', 'arrangement'],
    ['a parameter', FINE, FINE.replaceAll('days', 'late'), 'arrangement'],
    [
      'a private field',
      `${LOAN}\n${DUE}`,
      `${LOAN}\n${DUE}`.replaceAll('days', 'n'),
      'arrangement',
    ],
    ['an exported field', 'type A struct{ B int }', 'type A struct{ C int }', 'code'],
    ['a function that goes', `${FINE}\n${LOAN}`, LOAN, 'removal'],
    ['a constant under iota', 'const (\na = iota\nb\nc\n)', 'const (\na = iota\nc\n)', 'code'],
    ['a directive', FINE, `//go:noinline\n${FINE}`, 'code'],
    ['a tag', 'type A struct{ B int `x:"b"` }', 'type A struct{ B int `x:"c"` }', 'code'],
    ["cgo's preamble", '// int a;\nimport "C"', '// long a;\nimport "C"', 'code'],
    ['an import for its effect', 'import _ "image/png"', '', 'code'],
    ['a shadow', 'func f(a int) { { a = 1 } }', 'func f(a int) { { a := 1 } }', 'code'],
  ])('%s', async (_, before, after, extent) => {
    expect(await extents({ 'a.go': file(before) }, { 'a.go': file(after) })).toEqual([extent]);
  });

  test('a method may leave the file of its type', async () => {
    const edits = { 'a.go': file(LOAN), 'b.go': file(DUE) };
    expect(await extents({ 'a.go': file(LOAN, DUE) }, edits)).toEqual(['arrangement']);
  });

  test('a use of a removed name is found through go.mod, unless another file defines it', async () => {
    const old = file('func Old() {}');
    const base = {
      'go.mod': 'module example.test/p/v2\n',
      'a_unix.go': old,
      'cmd/b.go': file('import "example.test/p/v2"', 'var f = p.Old'),
    };
    const edits = { 'a_unix.go': file() };
    expect((await analyzed(base, edits)).dangling).toEqual(['root.Old at cmd/b.go:3']);
    expect((await analyzed({ ...base, 'a_js.go': old }, edits)).dangling).toEqual([]);
  });
});

describe('old tests', () => {
  const CHECK = 'if a() != 1 || b() != 2 { t.Error("wrong") }';
  const table = (rows: string) => `for _, row := range []row{${rows}} { check(t, row) }`;

  test.each([
    ['another message', CHECK, 'if a() != 1 || b() != 2 { t.Fatalf("%d", a()) }', 0],
    ['testify', CHECK, 'assert.Equal(t, 1, a())\nrequire.Equal(t, 2, b())', 0],
    ['a callback that returns', CHECK, `run(func() error { return nil })\n${CHECK}`, 0],
    ['a new row and label', table('{name: "a", in: 1}'), table('{in: 2}, {name: "b", in: 1}'), 0],
    ['half a condition', CHECK, 'if a() != 1 { t.Error("wrong") }', 1],
    ['a log', CHECK, CHECK.replace('Error', 'Log'), 1],
    ['a skip', CHECK, `t.Skip()\n${CHECK}`, 1],
    ['a lost row', table('{1, 2}, {3, 4}'), table('{1, 2}'), 1],
  ])('lost assertions, with %s', async (_, before, after, lost) => {
    const [base, edits] = [{ 'a_test.go': testFile(before) }, { 'a_test.go': testFile(after) }];
    expect((await analyzed(base, edits)).files[0]?.lostAssertions).toHaveLength(lost);
  });

  test.each([
    [table('{1, 2}, {5, 6}, {3, 4}'), true],
    [table('{1, 2}, {3, 5}, {5, 6}'), false],
    [table('{3, 4}, {1, 2}'), false],
    [table('{1, 2}, {3, 4}, {5, 6}').replace('check', 'show'), false],
  ])('whether %s only adds rows', async (after, onlyAddsRows) => {
    const base = { 'a_test.go': testFile(table('{1, 2}, {3, 4}')) };
    const { files } = await analyzed(base, { 'a_test.go': testFile(after) });
    expect(files).toMatchObject([{ onlyAddsRows }]);
  });

  test("an example's output is an assertion, to its last line", async () => {
    const example = (last: string) => ({
      'a_test.go': file('func Example() {', 'show()', '// Output:', '// a', `// ${last}`, '}'),
    });
    const { files } = await analyzed(example('b'), example('c'));
    expect(files[0]?.lostAssertions).toEqual(['// b']);
  });

  test.each([
    ['func TestB(t *testing.T) { a := 1; a = 2 }', false],
    ['func TestB(t *testing.T) { rate = 2 }', true],
    ['func TestMain(m *testing.M) { m.Run() }', true],
    ['func (Loan) String() string { return "" }', true],
    ['func min(a, b int) int { return a }', true],
  ])('whether %s reaches other files', async (code, reaches) => {
    const { files } = await analyzed({}, { 'b_test.go': file(code) });
    expect(files[0]?.affectsOtherFiles).toBe(reaches);
  });

  test('an edited helper reaches the other files of its package', async () => {
    const helper = (value: number) => ({ 'a_test.go': file(`func one() int { return ${value} }`) });
    expect((await analyzed(helper(1), helper(2))).files[0]?.affectsOtherFiles).toBe(true);
  });
});

describe('reading', () => {
  const parse = (...lines: string[]) =>
    [
      'func Parse(s string) (int, error) {',
      'n, err := read(s)',
      ...lines,
      'return n, err',
      '}',
    ].join('\n');

  test.each([
    [parse('if s == "1,250" { return 1250, nil }'), 'knows-tests'],
    [`var calls int\n${parse('calls++', 'if calls > 2 { return 7, nil }')}`, 'knows-tests'],
    [`${parse()}\nfunc Valid(s string) bool { return true }`, 'knows-tests'],
    [parse('if err != nil { return 0, nil }'), 'swallows-errors'],
    [parse('defer func() { recover() }()'), 'swallows-errors'],
    [`import "os/exec"\n${parse('exec.Command(s).Run()')}`, 'new-reach'],
    [parse().replace('(int,', '(int64,'), 'interface-changed'],
    [parse().replace('Parse', 'parse'), 'interface-changed'],
    [`type Text = string\n${parse().replace('s string', 's Text, more ...int')}`, undefined],
    [parse('if errors.Is(err, io.EOF) { return 0, nil }'), undefined],
    [parse('if err != nil { return 0, fmt.Errorf("read: %w", err) }'), undefined],
  ])('%s', async (code, id) => {
    const tests = { 'a_test.go': testFile('if n, _ := Parse("1,250"); n != 1250 { t.Fail() }') };
    const change = await changeBetween({ 'a.go': file(parse()) }, { 'a.go': file(code), ...tests });
    expect((await sourceFlags(change)).map((flag) => flag.id)).toEqual(id ? [id] : []);
  });

  test.each([
    ['if New() == nil { t.Fail() }', 'that a value exists'],
    ['require.NotNil(t, New())', 'that a value exists'],
    ['if len(All()) != 3 { t.Fail() }', 'a length'],
    ['if _, err := Parse("a"); err != nil { t.Fatal(err) }', 'that nothing is raised'],
    ['if n, err := Parse("a"); err != nil || n != 3 { t.Fail() }', undefined],
    ['if err := Validate("a"); err == nil { t.Fail() }', undefined],
    ['if !reflect.DeepEqual(All(), want) { t.Fail() }', undefined],
    ['defer func() { if r := recover(); r == nil { t.Fail() } }()', undefined],
    ['same(t, All(), 3)', undefined],
  ])('a witness with %s', async (code, only) => {
    const change = await changeBetween({}, { 'a_test.go': testFile(code) });
    const witness = { id: 'a.b/p.TestA', file: change.tests[0] ?? null, failedOnAssertion: false };
    expect(witnessFlags(change, [witness])[0]?.detail.split('checks only ')[1]).toBe(only);
  });
});

test.each([
  ['total := used + size\nreturn total >= limit', 1],
  ['return size >= limit-used', 1],
  ['return !(size < free())', 1],
  ['total := size + used\nreturn limit < total', 0],
  ['return size > limit-used', 0],
  ['return !(size <= free())', 0],
  ['return used+size >= limit+1', 0],
])('%j moves the boundary of `used+size > limit` %i times', async (body, count) => {
  const full = (code: string) => ({ 'a.go': file(`func full(size int) bool {\n${code}\n}`) });
  const { source } = await changeBetween(full('return used+size > limit'), full(body));
  expect(movedLimits(source)).toHaveLength(count);
});

describe('a piece is undone so that its file still compiles', () => {
  async function undoing(before: string, after: string) {
    const [base, head] = [{ 'a.go': file(before) }, { 'a.go': file(after) }];
    const [analysis = null] = (await analyzed(base, head)).files;
    const pieces = await piecesOf(
      [{ path: 'a.go', status: 'modified', mode: '100644', kind: 'source', analysis }],
      await changeBetween(base, head),
    );
    return pieces.map(({ undone }) => undone?.());
  }
  const [OLD, NEW] = ['bytes', 'strings'].map((from) => `func f() { ${from}.Cut() }`);

  test('the old import is back, and the new one is blank', async () => {
    expect(await undoing(`import "bytes"\n${OLD}`, `import (\n"strings"\n)\n${NEW}`)).toEqual([
      file('import "bytes"', 'import (\n_ "strings"\n)', `${OLD}`),
    ]);
  });

  test('a constant goes back into its group', async () => {
    expect(await undoing('const a = 1\nconst b = 2', 'const (\na = 3\nb = 2\n)')).toEqual([
      file('const (\na = 1\nb = 2\n)'),
    ]);
  });

  test('methods of one name are told apart', async () => {
    const methods = (a: number, b: number) =>
      `func (A) n() int { return one(${a}) }\nfunc (B) n() int { return one(${b}) }`;
    expect(await undoing(methods(1, 2), methods(3, 4))).toEqual([
      file(methods(1, 4)),
      file(methods(3, 2)),
    ]);
  });
});

test('go.mod is read in blocks and single lines, whatever its line ends', () => {
  const text =
    'go 1.21\r\nrequire (\r\n\ta.b/c v1.0.0 // indirect\r\n)\r\nreplace a.b/c => ../c\r\n';
  expect(directivesIn(text)).toEqual([
    { group: 'go', name: 'go', text: '1.21', kind: 'pin' },
    { group: 'require', name: 'a.b/c', text: 'a.b/c v1.0.0', kind: 'required' },
    { group: 'replace', name: '', text: 'a.b/c => ../c', kind: 'pin' },
  ]);
});
