import { expect, test } from 'vitest';
import { parseCargoCommand } from '../../../../../activities/gate/runners/cargo/command.js';
import {
  readManifest,
  tomlOrNull,
  withDependencies,
} from '../../../../../activities/gate/runners/cargo/manifests.js';
import { modulesOf } from '../../../../../activities/gate/runners/cargo/modules.js';
import { cargo } from '../../../../../activities/gate/runners/cargo/runner.js';
import { differences, needingReview } from '../../../../../rules/gate/dependencies.js';
import type { SuiteSettings } from '../../../../../schemas/suite.js';
import { folderWith } from '../in-checkout.js';

const OLD =
  '[package]\nname = "a"\nversion = "1.0.0"\nedition = "2021"\n\n[dependencies]\nitoa = "1.0.9"\n';
const declared = (text: string) => ({
  before: readManifest('Cargo.toml', OLD),
  after: readManifest('Cargo.toml', text),
});

test('a command is taken apart, without the flags that change its output', () => {
  expect(
    parseCargoCommand(
      'A=1 cargo +beta test -q -p a --features "b c" --lib parse -- --skip slow --test-threads 1 --nocapture',
    ),
  ).toEqual({
    cargo: 'A=1 cargo +beta',
    packages: ['-p a'],
    targets: ['--lib'],
    flags: ['--features="b c"'],
    filters: ['parse'],
    harness: ['--skip=slow'],
    threads: '1',
  });
  expect(['cargo test | tee log', 'cargo nextest run'].map(parseCargoCommand)).toEqual([
    null,
    null,
  ]);
});

test.each([
  ['crates/a', '[workspace]\nmembers = ["crates/*"]', false],
  ['crates/a', '[workspace]\nexclude = ["./crates/a/"]', true],
  ['crates/a', '[package]\nname = "top"', true],
  ['', '[workspace]\nmembers = ["crates/*"]', true],
])('the package at "%s" below %j is a suite of its own: %s', async (folder, above, isSuite) => {
  const files: Record<string, string> = { 'Cargo.toml': OLD, '../../Cargo.toml': above };
  const read = async (path: string) => files[path] ?? null;
  const settings = { test_command: null } as SuiteSettings;
  expect(await cargo.detects({ folder, files: ['Cargo.toml'], read, settings })).toBe(isSuite);
});

test('modules are followed through paths, macros and conditions', () => {
  const root = folderWith({
    'src/lib.rs':
      '// mod gone;\nmod a;\ncfg_if! { if #[cfg(unix)] { #[path = "sys/unix.rs"] mod sys; } }\n#[cfg(test)]\nmod checks { mod more; }',
    'src/a.rs': 'const S: &str = "}"; #[cfg(all(test, unix))] mod tests; mod r#type;',
    ...{ 'src/a/tests/mod.rs': '', 'src/a/type.rs': '#![cfg(test)]', 'src/gone.rs': '' },
    ...{ 'src/sys/unix.rs': '', 'src/checks/more.rs': '' },
  });
  expect(
    modulesOf(root, 'src/lib.rs', false).map(({ file, path, isForTests }) => [
      file,
      path.join('::'),
      isForTests,
    ]),
  ).toEqual([
    ['src/lib.rs', '', false],
    ['src/a.rs', 'a', false],
    ['src/a/tests/mod.rs', 'a::tests', true],
    ['src/a/type.rs', 'a::r#type', true],
    ['src/sys/unix.rs', 'sys', false],
    ['src/checks/more.rs', 'checks::more', true],
  ]);
});

test.each([
  ['a new version of the package', OLD.replace('1.0.0', '1.1.0'), 0, 0],
  ['a byte order mark and CRLF', `\ufeff${OLD.replaceAll('\n', '\r\n')}`, 0, 0],
  ['a new file of tests', `${OLD}[[test]]\nname = "more"\n`, 0, 0],
  ['a newer dependency', OLD.replace('1.0.9', '1.0.11'), 2, 0],
  [
    'a dependency from git',
    OLD.replace('"1.0.9"', '{ git = "https://example.invalid/itoa" }'),
    2,
    1,
  ],
  [
    "a new platform's dependency",
    `${OLD}[target.'cfg(unix)'.dev-dependencies]\nlibc = "0.2"\n`,
    1,
    1,
  ],
  ['a test with no harness', `${OLD}[[test]]\nname = "more"\nharness = false\n`, 1, 1],
  ['a default feature', `${OLD}[features]\ndefault = []\n`, 1, 1],
])('%s comes from head', (_, text, changed, toReview) => {
  expect(withDependencies('Cargo.toml', OLD, text)).toBe(text);
  expect(differences(declared(text))).toHaveLength(changed);
  expect(needingReview(declared(text))).toHaveLength(toReview);
});

test('what decides how the tests run comes from base', () => {
  const newer = OLD.replace('1.0.9', '1.0.11');
  const text = `${newer}[lib]\ndoctest = false\n[profile.test]\noverflow-checks = false\n`;
  expect(tomlOrNull(withDependencies('Cargo.toml', OLD, text))).toEqual(tomlOrNull(newer));
});

test('a manifest that cannot be read says where', () => {
  expect(readManifest('Cargo.toml', `${OLD}[oops\n`)).toMatchObject([
    { kind: 'invalid', text: expect.stringContaining('line 8') },
  ]);
});
