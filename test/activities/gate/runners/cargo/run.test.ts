import { describe, expect, test } from 'vitest';
import { cargo } from '../../../../../activities/gate/runners/cargo/runner.js';
import { needs } from '../../../../support/needs.js';
import { writeFiles } from '../../../../support/scratch.js';
import { folderWith, inCheckout } from '../in-checkout.js';

const manifest = (name: string, more = '') =>
  `[package]\nname = "${name}"\nversion = "0.1.0"\n${more}`;
const doctest = (code: string, mode = '') => `/// \`\`\`${mode}\n/// ${code}\n/// \`\`\`\n`;

describe.runIf(needs('cargo'))('cargo test', () => {
  test('every test of a workspace gets an outcome, whatever happens to the others', async () => {
    const { run } = await inCheckout(
      cargo,
      folderWith({
        'Cargo.toml': '[workspace]\nmembers = ["a", "b"]\n',
        'a/Cargo.toml': manifest(
          'a',
          'edition = "2021"\n[[test]]\nname = "own"\nharness = false\n',
        ),
        'a/README.md': '# A\n\n```\nassert!(true);\n```\n',
        'a/src/lib.rs': `#![doc = include_str!("../README.md")]\npub mod inner;\n#[cfg(test)] mod tests;\n`,
        'a/src/inner.rs': `pub struct S<T>(pub T);\nimpl<T> S<T> {\n${doctest('assert!(true);')}${doctest('let a = ;', 'compile_fail')}pub fn f() {}\n}
          #[test] fn unwraps() { None::<u8>.unwrap(); }
          #[test] fn asserts() { assert_eq!(1, 2); }`,
        'a/src/tests.rs': `#[test] fn aborts() { ::std::process::abort() }
          #[test] fn hangs() { loop { ::std::thread::park() } }
          #[test] #[ignore = "later"] fn ignored() {}
          #[test] #[should_panic] fn panics() { println!("test made::up ... ok"); panic!() }`,
        'a/tests/broken.rs': '#[test] fn never() { missing() }',
        'a/tests/own.rs': 'fn main() {}',
        'b/Cargo.toml': manifest('b'),
        'b/src/main.rs': 'fn main() {}\n#[test] fn passes() {}',
      }),
    );

    const whole = await run({ hangSeconds: 5 });
    expect(whole.statuses).toEqual({
      'a/README.md::[doctest1]': 'passed',
      'a/src/inner.rs::S::f[doctest1]': 'passed',
      'a/src/inner.rs::S::f[doctest2]': 'passed',
      'a/src/inner.rs::asserts': 'failed',
      'a/src/inner.rs::unwraps': 'failed',
      'a/src/tests.rs::aborts': 'crashed',
      'a/src/tests.rs::hangs': 'hung',
      'a/src/tests.rs::ignored': 'skipped',
      'a/src/tests.rs::panics': 'passed',
      'a/tests/own.rs::main': 'passed',
      'b/src/main.rs::passes': 'passed',
    });
    expect(whole.loadFailures).toEqual([
      {
        path: 'a/tests/broken.rs',
        message: expect.stringContaining('cannot find function `missing`'),
      },
    ]);
    expect(whole.testFiles.sort()).toEqual([
      'a/README.md',
      'a/src/tests.rs',
      'a/tests/broken.rs',
      'a/tests/own.rs',
    ]);

    const ids = ['a/src/inner.rs::asserts', 'a/src/inner.rs::unwraps'];
    expect(await run({ only: { files: ['a/src/inner.rs'], ids }, repeat: 'failed' })).toMatchObject(
      {
        repeated: 'same',
        tests: [
          {
            id: ids[0],
            assertion: true,
            message: expect.stringMatching(/^assertion `left == right`/),
          },
          { id: ids[1], assertion: false },
        ],
      },
    );
  });

  test('probes build without std and under strict lints, and tell what ran from what was not built', async () => {
    const lib = `#![no_std]
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, rust_2018_idioms, unused_qualifications, unused_results, unreachable_pub)]
//! Docs.
/// Docs.
pub mod inner {
    /// Docs.
    pub fn size(n: i8) -> &'static str {
        #[cfg(any())]
        let n = n + 1;
        match Some(n).map(|n| n - 1) {
            Some(0) => "one",
            Some(m) if m > 0 && (m < 9 || m == 99) => { "some" }
            _ => if n == 0 { "none" } else if n < 0 { "less" } else { "many" },
        }
    }
}
#[test]
fn one() {
    assert_eq!(inner::size(1), "one");
}
`;
    const root = folderWith({
      'Cargo.toml': manifest('a', 'edition = "2024"\n[lib]\ndoctest = false\n'),
    });
    writeFiles(root, { 'src/lib.rs': lib });
    const { run } = await inCheckout(cargo, root);

    const { statuses, coverage, unwatched } = await run({ watch: { 'src/lib.rs': null } });
    const id = 'src/lib.rs::one';
    expect(statuses).toEqual({ [id]: 'passed' });
    expect(coverage).toEqual({ 'src/lib.rs': { 1: [], 6: [], 8: [], 11: [id], 12: [id] } });
    expect(unwatched).toEqual([{ path: 'src/lib.rs', lines: [9, 10], why: 'not-built' }]);
  });
});
