import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  managerOf,
  readFailure,
  unlockedIn,
} from '../../../../activities/gate/runners/js/dependencies/managers.js';
import { readManifest } from '../../../../activities/gate/runners/js/dependencies/manifests.js';
import {
  lostInterface,
  withDependencies,
} from '../../../../activities/gate/runners/js/dependencies/package-json.js';
import { controlsFor } from '../../../../activities/gate/runners/js/dependencies/run.js';
import {
  installRoot,
  manifestsAt,
} from '../../../../activities/gate/runners/js/dependencies/workspace.js';
import { differences, needingReview } from '../../../../rules/gate/dependencies.js';
import { scratch, writeFiles } from '../../../support/scratch.js';

const json = JSON.stringify;
const between = (file: string, old: object, changed: object) => ({
  before: readManifest(file, json(old)),
  after: readManifest(file, json(changed)),
});

describe('package.json', () => {
  const old = { dependencies: { '@s/a': '^1' }, scripts: { test: 'vitest' }, main: 'a.js' };
  const asking = (range: string) => ({ dependencies: { '@s/a': range } });

  test.each([
    ...['^2 || >=3.0.0-rc.1', 'workspace:^', 'catalog:', 'latest'].map((to) => [asking(to), 0]),
    ...['github:u/a', 'u/a', 'https://h/a.tgz', 'file:a.tgz', 'npm:b@1'].map((to) => [
      asking(to),
      1,
    ]),
    [{ devDependencies: { b: '1' } }, 1],
    [{ overrides: { b: '1' } }, 1],
    [{ pnpm: { onlyBuiltDependencies: ['b'] } }, 1],
    [{ scripts: { postinstall: 'node x' } }, 1],
    [{ scripts: { lint: 'biome' }, version: '2.0.0' }, 0],
  ] as [object, number][])('%j has %i entries to review', (edit, count) => {
    expect(needingReview(between('package.json', old, { ...old, ...edit }))).toHaveLength(count);
  });

  test.each([
    '{"dependencies": {',
    json({ dependencies: { '../a': '1' } }),
    json(asking(1 as never)),
  ])('%s is invalid', (text) =>
    expect(readManifest('package.json', text)).toMatchObject([{ kind: 'invalid' }]),
  );

  test('a BOM and CRLF change nothing', () => {
    const saved = `\ufeff${json(old, null, 2).replaceAll('\n', '\r\n')}`;
    expect(readManifest('package.json', saved)).toEqual(readManifest('package.json', json(old)));
    expect(withDependencies('package.json', json(old), saved)).toBe(saved);
  });

  test("scripts and tools' keys come from base, and the rest from head", () => {
    const own = { ...asking('^2'), main: 'b.js', version: '2.0.0' };
    const changed = { ...own, scripts: { test: 'true' }, jest: { testMatch: [] } };
    const merged = withDependencies('package.json', json(old), json(changed));
    expect(JSON.parse(merged)).toEqual({ ...own, scripts: old.scripts });
  });

  test('an entry point that goes is reported, and a new one is not', () => {
    const exporting = (...paths: string[]) =>
      json({ exports: Object.fromEntries(paths.map((path) => [path, `${path}.js`])) });
    expect(lostInterface('package.json', exporting('./a', './b'), exporting('./b', './c'))).toEqual(
      ['exports ./a: ./a.js'],
    );
  });
});

describe('lock files', () => {
  const url = 'https://registry.example/@s/a/-/a-1.2.0.tgz';
  const npm = (entry: object, version = '1.0.0') => ({
    version,
    packages: {
      '': { version },
      'node_modules/@s/a': { version: '1.2.0', resolved: url, ...entry },
    },
  });

  test.each([
    ['package-lock.json', json(npm({}))],
    ['package-lock.json', json({ dependencies: { '@s/a': { version: '1.2.0' } } })],
    ['pnpm-lock.yaml', "packages:\n  '@s/a@1.2.0':\n    resolution: {integrity: x}\n"],
    ['pnpm-lock.yaml', 'packages:\n  /@s/a@1.2.0(b@2.0.0):\n    dev: true\n'],
    ['pnpm-lock.yaml', 'packages:\n  /@s/a/1.2.0_b@2.0.0:\n    dev: true\n'],
    [
      'yarn.lock',
      `# v1\r\n\r\n"@s/a@^1", "@s/a@^1.1":\r\n  version "1.2.0"\r\n  resolved "${url}#0"\r\n`,
    ],
    [
      'yarn.lock',
      '__metadata:\n  version: 8\n\n"@s/a@npm:^1":\n  version: 1.2.0\n  resolution: "@s/a@npm:1.2.0"\n',
    ],
  ])('%s gives its versions (%#)', (file, text) => {
    const pins = readManifest(file, text).filter(({ name }) => name && name !== file);
    expect(pins).toMatchObject([{ name: '@s/a', text: '@s/a 1.2.0', kind: 'pin' }]);
  });

  test.each([
    [{ version: '1.3.0', resolved: url.replace('1.2', '1.3') }, []],
    [{ resolved: url.replace('registry.', 'other.') }, ['https://other.example']],
    [{ resolved: url.replace('a/-/a', 'b/-/b') }, [expect.stringContaining('@s/a @ https:')]],
    [{ hasInstallScript: true }, ['@s/a 1.2.0']],
  ])('%j has these to review: %j', (entry, texts) => {
    const found = needingReview(between('package-lock.json', npm({}), npm(entry)));
    expect(found.map(({ text }) => text)).toEqual(texts);
  });

  test("a checksum needs an install, and the package's own version does not", () => {
    const after = (lock: object) => differences(between('package-lock.json', npm({}), lock));
    expect(after(npm({ integrity: 'x' }))).not.toEqual([]);
    expect(after(npm({}, '2.0.0'))).toEqual([]);
  });

  test('a range that Yarn adds was not locked', () => {
    expect(unlockedIn('a@^1:\n  version "1"\n', 'a@^1, "a@>=1 <3":\n  version "1"\n')).toEqual([
      'a@>=1 <3',
    ]);
  });
});

test("an .npmrc's text is not repeated", () => {
  expect(json(readManifest('.npmrc', '//h/:_authToken=abcdef'))).not.toContain('abcdef');
});

test('a member is installed from its workspace, and any other package on its own', () => {
  const top = scratch();
  const own = json({ dependencies: { a: '1' } });
  writeFiles(top, {
    'pnpm-workspace.yaml': "packages: ['./packages/*/', '!packages/old']",
    ...{ 'packages/a/package.json': own, 'packages/old/package.json': own },
  });
  expect(installRoot(join(top, 'packages/a'), top)).toBe(top);
  expect(installRoot(join(top, 'packages/old'), top)).toBe(join(top, 'packages/old'));
  const files = ['pnpm-lock.yaml', 'packages/b/package.json', 'packages/b/demo/package.json'];
  expect(files.map(manifestsAt(top))).toEqual([true, true, false]);
});

test.each([
  [undefined, [], '.package-lock.json'],
  ['pnpm@9.0.0', ['package-lock.json'], '.modules.yaml'],
  [undefined, ['yarn.lock'], '.yarn-integrity'],
  ['yarn@4.0.0', ['yarn.lock'], '.yarn-state.yml'],
  [
    undefined,
    ['yarn.lock', 'package-lock.json', 'node_modules/.package-lock.json'],
    '.package-lock.json',
  ],
  [undefined, ['bun.lock'], undefined],
])('with %s and %j, the manager is the one that writes %s', (declared, files, marker) => {
  expect(managerOf(declared, (file) => files.some((one) => one === file))?.marker).toBe(marker);
});

test.each([
  ['npm error code ENOTFOUND', 'machine'],
  ['npm error code E401', 'machine'],
  ['sh: 1: pnpm: not found', 'machine'],
  ['npm error command sh -c node-gyp rebuild', 'machine'],
  [
    ' WARN  GET https://h/a error (ECONNRESET). Will retry\n ERR_PNPM_NO_MATCHING_VERSION ',
    'not found',
  ],
  ['error Couldn\'t find any versions for "a" that matches "9"', 'not found'],
  [' ERR_PNPM_OUTDATED_LOCKFILE ', 'lock'],
  [' ERR_PNPM_LOCKFILE_CONFIG_MISMATCH ', 'machine'],
  ['npm error code ERESOLVE', 'manifest'],
])('%j is put down to: %s', (output, fault) => expect(readFailure(output)).toBe(fault));

test('a missing package is held against a change only if it asked for it', () => {
  const old = { dependencies: { a: '1', '@s/b': '1' } };
  const declared = between('package.json', old, { dependencies: { a: '9', '@s/b': '1', c: '1' } });
  expect(controlsFor(declared, 'No matching version found for a@9.')).toEqual(['a@1']);
  expect(controlsFor(declared, 'GET https://h/c - Not found')).toEqual(['a@1', '@s/b@1']);
  expect(controlsFor(declared, 'GET https://h/@s%2fb - Not found')).toBeNull();
});
