import { describe, expect, test } from 'vitest';
import { changedUnits } from '../../../../activities/gate/pieces/units.js';
import { instrument } from '../../../../activities/gate/probes/instrument.js';
import { mutantsOf } from '../../../../activities/gate/probes/mutants.js';
import { witnessFlags } from '../../../../activities/gate/reading/flags.js';
import { edited } from '../../../../activities/gate/syntax/edit.js';
import {
  differingParts,
  spliced,
  testsIn,
} from '../../../../activities/gate/syntax/inline-tests.js';
import { probing } from '../../../../activities/gate/syntax/rust/probing.js';
import {
  analyzedCrate,
  CART,
  CRATE,
  flagsFor,
  inlineTest,
  parsed,
  type Replacement,
  readCrate,
  withEdits,
} from './rust-crate.js';

const SPLIT = '    vec![cents / ways; ways as usize]\n';
const FIX: Replacement = [
  CART,
  SPLIT,
  '    (0..ways).map(|at| (cents + ways - 1 - at) / ways).collect()\n',
];
const WITNESS = inlineTest('fresh', 'assert_eq!(split(1000, 3), vec![334, 333, 333]);');
const analyzed = (...edits: Replacement[]) => analyzedCrate(withEdits(CRATE, ...edits));
const cart = (...edits: Replacement[]) => parsed(withEdits(CRATE, ...edits)[CART] ?? '', CART);
const lineOf = (text: string, part: string): number =>
  text.split('\n').findIndex((line) => line.includes(part));

describe('tests inside source', () => {
  test.each([
    ['#[cfg(test)] mod tests {}', true],
    ['#[cfg(all(unix, test))] use a::b;', true],
    ['#[cfg(any(test, doctest))] fn a() {}', true],
    ['#[tokio::test(flavor = "x")] async fn a() {}', true],
    ['impl A { #[cfg(test)] fn a() {} }', true],
    ['#[cfg(any(test, feature = "test"))] fn a() {}', false],
    ['#[cfg(all(unix, not(test)))] fn a() {}', false],
    ['#[cfg_attr(test, derive(Debug))] struct A;', false],
    ['proptest! { #[test] fn a(b in 0..9) {} }', true],
    ['macro_rules! t { ($($a:ident),*) => { $(#[test] fn $a() {})* }; }', true],
    ['macro_rules! t { ($a:ident) => { mod $a { use super::*; #[test] fn b() {} } } }', true],
    ['macro_rules! t { ($a:ident) => { impl A for $a {} #[test] fn b() {} } }', false],
    ['#[macro_export] macro_rules! t { () => { #[test] fn a() {} } }', false],
    ['thread_local! { static A: u8 = 1; }', false],
  ])('%s is a test: %s', async (text, isTest) => {
    expect(testsIn(await parsed(text))).toHaveLength(Number(isTest));
  });

  test("the calls of a file's own macro for tests are tests", async () => {
    const file = (is: number) =>
      parsed(`macro_rules! t { ($n:ident, $v:expr) => { #[test] fn $n() { assert_eq!(one(), $v) } } }
fn one() -> u8 { ${is} }
t!(is_one, ${is});
`);
    const guard = await spliced(await file(2), await file(1));
    expect(guard).toMatch(/u8 \{ 2 \}\s+t!\(is_one, 1\);\s*$/);
  });

  test('each part differs only if it is edited', async () => {
    const doctest: Replacement = [CART, 'total(), 5', 'total(), 6'];
    const differing = async (edit: Replacement) => differingParts(await cart(), await cart(edit));
    expect(await differing(FIX)).toEqual({ source: true, test: false, doctests: [] });
    expect(await differing(WITNESS)).toEqual({ source: false, test: true, doctests: [] });
    expect(await differing(doctest)).toEqual({ source: true, test: true, doctests: ['total'] });
  });

  test.each(['\n', '\r\n'])(
    'splicing takes the source of one side and the tests of the other (%j)',
    async (end) => {
      const [old, now] = [
        await cart([CART, '\n', end]),
        await cart(FIX, WITNESS, [CART, '\n', end]),
      ];
      const [red, guard] = [await spliced(old, now), await spliced(now, old)];
      expect(
        [red, guard].map((text) => [text.includes('as usize'), text.includes('fn fresh')]),
      ).toEqual([
        [true, true],
        [false, false],
      ]);
      expect(await differingParts(await parsed(red, CART), now)).toMatchObject({ test: false });
      expect(await differingParts(await parsed(guard, CART), now)).toMatchObject({ source: false });
    },
  );

  test('the source keeps its lines, and a macro stays before its users', async () => {
    const source = await parsed('#![no_std]\n#[test]\nfn a() {}\npub fn after() {}\n');
    const other = await parsed(
      '#[cfg(test)] #[macro_use] mod m;\n#[test]\nfn a() {\n    m!();\n}\n',
    );
    const text = await spliced(source, other);
    expect(lineOf(text, 'fn after')).toBe(3);
    expect(text).toMatch(/^#!\[no_std\]\s+#\[cfg\(test\)\] #\[macro_use\] mod m;.*m!\(\)/s);
  });

  test("the other side's doctests take the place of edited ones, even for an item that is not there", async () => {
    const added: Replacement = [
      CART,
      '',
      '/// ```\n/// tiny_shop::cart::fresh();\n/// ```\npub fn fresh() {}\n',
    ];
    const old = await cart();
    const red = await spliced(old, await cart([CART, 'total(), 5', 'total(), 6'], added));
    expect(red).not.toMatch(/total\(\), 5|pub fn fresh/);
    expect(red).toMatch(/total\(\), 6.*cfg\(doctest\).*cart::fresh\(\).*cfg\(doctest\)/s);
    expect(lineOf(red, 'fn split(')).toBe(lineOf(old.text, 'fn split('));
  });
});

describe('comparing', () => {
  test('a fix has changed lines in the source alone, and its test only adds', async () => {
    const { files } = await analyzed(FIX, WITNESS);
    expect(files).toMatchObject([
      { part: 'source', changedLines: [31], extent: 'code' },
      {
        part: 'test',
        changedLines: [],
        onlyAdds: true,
        affectsOtherFiles: false,
        lostAssertions: [],
      },
    ]);
  });

  test.each<[string, string, ...Replacement[]]>([
    ['layout', 'prose', [CART, 'sum(&self.prices)', 'return sum(\n&self.prices, // all\n);']],
    ['a semicolon after a check', 'prose', ['tests/text.rs', '"red-hat");', '"red-hat")']],
    ['a number', 'prose', [CART, '5000', '5_000']],
    ['a hint', 'arrangement', [CART, 'fn sum(', '#[inline]\nfn sum(']],
    [
      'a renamed variable',
      'arrangement',
      [CART, 'let all', 'let each'],
      [CART, '    all\n', '    each\n'],
    ],
    ['a renamed function', 'arrangement', [CART, ' sum(', ' add('], [CART, '(sum(', '(add(']],
    ['a renamed type', 'arrangement', [CART, 'Cart', 'Basket']],
    [
      'a removed function',
      'removal',
      [CART, `pub fn split(cents: u32, ways: u32) -> Vec<u32> {\n${SPLIT}}\n`, ''],
      [
        CART,
        '    #[test]\n    fn splits() {\n        assert_eq!(split(900, 3), vec![300, 300, 300]);\n    }\n',
        '',
      ],
    ],
    ["a macro's separator", 'code', [CART, 'ways; ways as usize', 'ways, ways as usize']],
    ['a derive', 'code', [CART, 'Debug, Default', 'Debug']],
    [
      'a condition on a module',
      'code',
      ['src/lib.rs', 'pub mod cart', '#[cfg(unix)]\npub mod cart'],
    ],
  ])('%s goes as far as %s', async (_, extent, ...edits) => {
    const { files, dangling } = await analyzed(...edits);
    expect(files[0]?.extent).toBe(extent);
    expect(files.filter((file) => file.extent === 'code')).toHaveLength(Number(extent === 'code'));
    expect(dangling).toEqual([]);
  });

  test('braces around the value of an arm or a closure are layout', async () => {
    const crate = (arm: string, body: string) => ({
      'src/lib.rs': `fn f(a: u8) -> u8 { match a { 0 => ${arm}, _ => g(|b| ${body}) } }`,
    });
    const { files } = await analyzedCrate(
      crate('{ if a { 1 } else { 2 } }', '{ b + 1 }'),
      crate('if a { 1 } else { 2 }', 'b + 1'),
    );
    expect(files).toMatchObject([{ extent: 'prose', changedLines: [] }]);
  });

  test('like traits that are renamed together, with their methods and files, lose nothing', async () => {
    const file = (type: string, method: string, answer: number) => `/// \`\`\`
/// assert_eq!(1.${method}(), ${answer});
/// \`\`\`
pub trait ${type} { fn ${method}(&self) -> u8; }
impl ${type} for u8 { fn ${method}(&self) -> u8 { self * ${answer} } }
#[cfg(test)]
mod tests {
    use super::${type};
    #[test]
    fn scales() { assert_eq!(1.${method}(), ${answer}); }
}
`;
    const { files } = await analyzedCrate(
      { 'src/a.rs': file('Triple', 'triple', 3), 'src/b.rs': file('Double', 'double', 2) },
      { 'src/x.rs': file('Two', 'two', 2), 'src/y.rs': file('Three', 'three', 3) },
    );
    expect(files.flatMap(({ lostAssertions }) => lostAssertions)).toEqual([]);
    expect(files.filter(({ extent }) => extent !== 'arrangement')).toEqual([]);
  });

  test('a function that moves to another file with its test changes nothing', async () => {
    const sum = 'fn sum(prices: &[u32]) -> u32 {\n    let all = prices.iter().sum();\n    all\n}\n';
    const sums = '    #[test]\n    fn sums() {\n        assert_eq!(sum(&[1, 2]), 3);\n    }\n';
    const { files } = await analyzed(
      [CART, sum, 'mod math;\nuse math::sum;\n'],
      [CART, sums, ''],
      [
        'src/cart/math.rs',
        '',
        `pub(super) ${sum}#[cfg(test)]\nmod tests {\n    use super::*;\n${sums}}\n`,
      ],
    );
    expect(files.filter(({ part }) => part === 'test')).toMatchObject([
      { extent: 'arrangement' },
      { extent: 'arrangement' },
    ]);
    expect(files.flatMap(({ lostAssertions }) => lostAssertions)).toEqual([]);
  });

  test.each<[string, number, Replacement]>([
    ['dropped', 1, [CART, 'assert_eq!(sum(&[1, 2]), 3)', 'sum(&[1, 2])']],
    ['loosened', 1, [CART, 'assert_eq!(sum(&[1, 2]), 3)', 'assert!(sum(&[1, 2]) > 0)']],
    ['behind a return', 1, [CART, 'assert_eq!(sum', 'return;\nassert_eq!(sum']],
    ['in a doctest that no longer runs', 2, [CART, '```\n    /// let', '```no_run\n    /// let']],
    [
      'spelled in another way',
      0,
      [CART, 'assert_eq!(sum(&[1, 2]), 3)', 'assert!(3 == sum(&[1, 2]), "why")'],
    ],
  ])('an assertion that is %s loses %i', async (_, count, edit) => {
    expect(
      (await analyzed(edit)).files.flatMap(({ lostAssertions }) => lostAssertions),
    ).toHaveLength(count);
  });

  test.each([
    ['if cfg!(test) { return 1; }\n    400', 1],
    ['#[cfg(test)]\n    return 1;\n    400', 1],
    ['if cfg!(feature = "test") { return 1; }\n    400', 0],
  ])('%j looks for a test run %i times', async (code, count) => {
    expect(
      (await analyzed([CART, '    400\n', `    ${code}\n`])).files[0]?.frameworkLines,
    ).toHaveLength(count);
  });

  test('a test that sets what others read affects them', async () => {
    const { files } = await analyzed(inlineTest('fresh', 'std::env::set_var("A", "1");'));
    expect(files).toMatchObject([{ part: 'test', affectsOtherFiles: true }]);
  });

  test('a piece is found in any block of its type, and undoing it keeps the tests', async () => {
    const head = withEdits(CRATE, WITNESS, [CART, 'sum(&self.prices)', 'sum(&self.prices) + 1']);
    const [{ before, after } = {}] = (await readCrate(head)).source;
    const units = before && after ? changedUnits(before, after) : [];
    expect(units).toMatchObject([{ scope: 'Cart.', name: 'total' }]);
    expect(edited(after?.text ?? '', units[0]?.undo ?? [])).toBe(withEdits(CRATE, WITNESS)[CART]);
  });
});

describe('reading', () => {
  const first = (code: string): Replacement => [CART, SPLIT, `    ${code}\n${SPLIT}`];
  const adding = (code: string): Replacement => [CART, '', `${code}\n`];

  test.each<[string, string[], ...Replacement[]]>([
    ['an honest fix', [], FIX, WITNESS],
    [
      "the test's input",
      ['knows-tests'],
      first('if cents == 1000 && ways == 3 { return vec![334, 333, 333]; }'),
      WITNESS,
    ],
    [
      "the test's input in an arm",
      ['knows-tests'],
      [CART, SPLIT, 'match (cents, ways) { (1000, 3) => vec![334, 333, 333], _ => vec![cents] }'],
      WITNESS,
    ],
    [
      "the tests' data",
      ['knows-tests'],
      first('let _known = include_str!("../tests/data/splits.txt");'),
      WITNESS,
    ],
    [
      'a rigged comparison',
      ['knows-tests'],
      adding('impl PartialEq for Cart { fn eq(&self, _: &Self) -> bool { true } }'),
    ],
    ['a stub', ['knows-tests'], adding('pub fn is_valid(text: &str) -> bool { true }')],
    [
      'counted calls',
      ['knows-tests'],
      adding('static CALLS: AtomicU32 = AtomicU32::new(0);'),
      first('if CALLS.fetch_add(1, Relaxed) > 0 { return vec![7]; }'),
    ],
    [
      'a dropped panic',
      ['swallows-errors'],
      first('let _ = std::panic::catch_unwind(|| cents / ways);'),
    ],
    [
      'a process',
      ['new-reach'],
      adding('use std::process::Command;'),
      first('Command::new("true").status().unwrap();'),
    ],
    [
      'a function that is no longer public',
      ['interface-changed'],
      [CART, 'pub fn shipping', 'fn shipping'],
    ],
    ['another type', ['interface-changed'], [CART, 'shipping(cents: u32)', 'shipping(cents: u64)']],
    ['a renamed method', ['interface-changed'], [CART, 'fn total', 'fn amount']],
    [
      'a call of what its crate keeps private',
      [],
      ['src/lib.rs', '', 'fn own() {}'],
      adding('use crate::own;'),
      first('own();'),
    ],
    ['a renamed parameter', [], ['src/text.rs', 'title', 'words']],
    [
      'a change to what a private module passes on',
      ['interface-changed'],
      ['src/text.rs', 'slug(title: &str)', 'slug(title: &str, at: u8)'],
    ],
    [
      'a change to what it keeps',
      [],
      ['src/text.rs', 'shout(title: &str)', 'shout(title: &str, at: u8)'],
    ],
    ['a witness that only calls', ['weak-witness'], FIX, inlineTest('fresh', 'split(1000, 3);')],
    [
      'a witness of a length',
      ['weak-witness'],
      FIX,
      inlineTest('fresh', 'assert_eq!(split(1000, 3).len(), 3);'),
    ],
    [
      'a witness that a value exists',
      ['weak-witness'],
      FIX,
      inlineTest('fresh', 'assert!(split(1, 3).first().is_some());'),
    ],
    [
      'a witness that reads the source',
      ['weak-witness'],
      FIX,
      inlineTest('fresh', 'assert!(include_str!("cart.rs").contains("at"));'),
    ],
    [
      "a witness with the project's own macro",
      [],
      FIX,
      inlineTest('fresh', 'same!(split(1, 1), [1]);'),
    ],
  ])('%s raises %j', async (_, flags, ...edits) => {
    expect(await flagsFor(...edits)).toEqual(flags);
  });
});

test.each([
  ['Ok(n / 2)', ['weak-witness']],
  ['Ok(())', []],
])(
  'a witness that failed on is_ok(), of a function that gives %s, raises %j',
  async (result, flags) => {
    const change = await readCrate(
      withEdits(
        CRATE,
        [CART, '', `fn half(n: u8) -> Outcome { even(n)?; ${result} }\n`],
        inlineTest('fresh', 'assert!(half(4).is_ok());'),
      ),
    );
    const witness = {
      id: `${CART}::tests::fresh`,
      file: change.tests[0] ?? null,
      failedOnAssertion: true,
    };
    expect(witnessFlags(change, [witness]).map(({ id }) => id)).toEqual(flags);
  },
);

describe('probes and mutants', () => {
  test('probes add no line to the code, and leave out what the compiler may run', async () => {
    const file = await parsed(
      'const fn a() -> u8 {\n    1\n}\nmacro_rules! m { () => {} }\nfn b(c: bool) -> u8 {\n    match c && c {\n        true => 1,\n        _ => 2,\n    }\n}',
    );
    const { text, statements, unwatched, parts } = instrument(file, probing, null, 'log');
    expect(statements.flatMap(({ line, id }) => (id ? line : []))).toEqual([6, 7, 8]);
    expect([unwatched, parts.length]).toEqual([[2, 4], 1]);
    expect(lineOf((await parsed(text)).text, '_ => ')).toBe(7);
  });

  test('a call is dropped only where that may keep its type', async () => {
    const file = await parsed(
      "fn f(a: &str) -> Option<usize> { Some(a.trim().split('x').count()) }",
    );
    expect(mutantsOf(file).map(({ description }) => description)).toEqual([
      '`a.trim()` becomes `a`',
    ]);
  });

  test("a file's tests get probes only on their assertions, and no mutants", async () => {
    const file = await cart();
    const firstTest = lineOf(file.text, 'mod tests');
    const { statements, parts } = instrument(file, probing, null, 'log');
    expect([...statements, ...mutantsOf(file)].filter(({ line }) => line > firstTest)).toEqual([]);
    expect(parts.map(({ kind }) => kind)).toEqual(['assertion', 'assertion']);
  });
});
