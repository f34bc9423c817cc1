import { expect, test } from 'vitest';
import { inheritedFrom } from '../../../config/layers.js';
import { whyNotInRepo } from '../../../config/repo-keys.js';
import { forbiddenAmong, liftWarnings } from '../../../rules/gate/forbidden.js';
import { SuiteSettings } from '../../../schemas/suite.js';

test('keys, secrets and cih.yaml are forbidden at any depth, and the user’s patterns read as in .gitignore', () => {
  const forbidden = [
    'a/ID.PEM',
    '.tls.key',
    'ops/secrets/db',
    'x/vendor/y.py',
    'db/1.sql',
    'app/db/2.sql',
    'cih.yaml',
    'other/CIH.Yaml',
  ];
  const allowed = ['secrets.py', 'keys/monkey', 'other/db/3.sql'];

  expect(forbiddenAmong([...forbidden, ...allowed], ['vendor/', 'db/*.sql'], 'app')).toEqual(
    forbidden,
  );
});

test.each([
  [['!lib/secrets/'], ['lib/secrets/a.pem', 'secrets/db'], ['lib/secrets/m.py', 'lib/m.py']],
  [['!tests/*.pem'], ['a.pem', 'tests/a.key'], ['tests/a.pem']],
  [['!cih.yaml', '!*'], ['cih.yaml', 'a/cih.yaml'], ['a.pem']],
  [['*.sql', '!seed.sql'], ['db/1.sql'], ['db/seed.sql', 'a.py']],
  [['!seed.sql', '*.sql'], ['db/seed.sql'], ['a.py']],
  [['/*', '!/src/'], ['setup.py', 'docs/a.md', 'src/a.key'], ['src/a.py']],
  [['db/', '!db/seed.sql'], ['db/seed.sql'], ['DB/a.sql']],
  [['\\!bang', 'trailing  ', 'a(1).txt'], ['!bang', 'x/trailing', 'a(1).txt'], ['bang']],
  [
    ['*.{c,h}', '!ours.h'],
    ['x/a.c', 'a.h'],
    ['a.cc', 'x/ours.h'],
  ],
  [
    ['./gen/*', '@(a|b).py', '#x'],
    ['gen/x/y', 'lib/a.py', '#x'],
    ['x/gen/y', 'c.py'],
  ],
  [
    ['build/', '[!a].txt'],
    ['x/build/a', 'b.txt', 'config/secrets'],
    ['scripts/build', 'a.txt'],
  ],
  [['src/!(api)/**'], ['src/db/a.py'], ['src/api/a.py']],
])('%j forbids %j, and allows %j', (patterns, forbidden, allowed) => {
  expect(forbiddenAmong([...forbidden, ...allowed], patterns, '')).toEqual(forbidden);
});

test('a default is lifted by its path from the package, or from the top', () => {
  const paths = ['a[1]/lib/secrets/m.py', 'a[1]/b.key', 'other/lib/secrets/m.py'];

  expect(forbiddenAmong(paths, ['!lib/secrets/', '!/*/b.key'], 'a[1]')).toEqual([paths[2]]);
});

test('a "!" pattern that lifts nothing gets a warning', () => {
  const files = ['src/a.py', 'lib/secrets/m.py', 'tests/a.pem'];
  const warnings = liftWarnings(files, ['!src/**', '!lib/secrets/m.py', '!tests/*.pem'], '');

  expect(warnings).toEqual([
    expect.stringContaining('"!src/**"'),
    expect.stringContaining('"!lib/secrets/m.py"'),
  ]);
});

test('a pattern that once meant "everything else" gets a warning, even if it lifts a file', () => {
  const files = ['src/a.py', 'src/a.pem', 'setup.py'];

  expect(liftWarnings(files, ['!src/**'], '')).toEqual([
    expect.stringContaining('forbids nothing'),
  ]);
  expect(liftWarnings(files, ['/*', '!/src/'], '')).toEqual([]);
});

test('a repo’s file can neither lift a pattern nor replace the user’s', () => {
  const checkout = { folder: '/repo', root: '/repo' };
  const files = [['db/'], []].map((forbidden_paths) => ({
    source: '',
    settings: { forbidden_paths },
  }));

  expect(whyNotInRepo('forbidden_paths', ['a/', '!*.pem'], checkout)).toMatch(/would lift/);
  expect(whyNotInRepo('forbidden_paths', ['a/'], checkout)).toBeNull();
  expect(inheritedFrom(files, {}, SuiteSettings).forbidden_paths?.value).toEqual(['db/']);
});
