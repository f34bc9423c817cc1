import { expect, test } from 'vitest';
import { pytest } from '../../../activities/gate/runners/pytest/runner.js';
import { type FileKind, fileClassifier, type Layout } from '../../../rules/gate/classify.js';

function expectKinds(expected: Record<string, FileKind>, layout: Partial<Layout> = {}) {
  const paths = Object.keys(expected);
  const kindOf = fileClassifier({
    subfolder: '',
    conventions: pytest.conventions,
    scripts: [],
    collected: paths.filter((path) => expected[path] === 'test'),
    baseFiles: paths,
    headFiles: paths,
    emptyFiles: [],
    ...layout,
  });
  expect(Object.fromEntries(paths.map((path) => [path, kindOf(path)]))).toEqual(expected);
}

test('what the runner collects is a test, whatever its name, and what it does not is source', () => {
  expectKinds({
    'app/verify_core.py': 'test',
    'app/test_kit.py': 'source',
    'app/rates.json': 'source',
    'app/conftest.py': 'helper',
    'README.md': 'docs',
    'docs/conf.py': 'docs',
  });
});

test('a test folder is named so, or holds no source', () => {
  expectKinds({
    'tests/fakes.py': 'helper',
    'app/test/golden/out.md': 'helper',
    'qa/check_a.py': 'test',
    'qa/input.csv': 'helper',
    'single/__init__.py': 'source',
    'single/test_it.py': 'test',
  });
});

test('a helper added to a folder of tests is no source, but a new package with tests is', () => {
  expectKinds(
    {
      'qa/check_a.py': 'test',
      'qa/fakes.py': 'helper',
      'new/core.py': 'source',
      'new/test_core.py': 'test',
    },
    { baseFiles: ['qa/check_a.py'] },
  );
});

test('settings are what steers the runner, but not those of a sample project', () => {
  expectKinds(
    {
      'pyproject.toml': 'settings',
      'tests/pytest.ini': 'settings',
      'src/sitecustomize.py': 'settings',
      'pytest.py': 'settings',
      'x.dist-info/entry_points.txt': 'settings',
      'tests/run.sh': 'settings',
      'tests/samples/pyproject.toml': 'helper',
    },
    { scripts: ['tests/run.sh'] },
  );
});

test('a package that lies under a folder named tests still has source', () => {
  expectKinds(
    {
      'tests/app/core.py': 'source',
      'tests/app/docs/a.py': 'docs',
      'tests/app/tests/a.py': 'helper',
    },
    { subfolder: 'tests/app' },
  );
});

test('a folder above the tests is theirs too, unless it may hold the product', () => {
  expectKinds({
    'qa/unit/check_a.py': 'test',
    'qa/data/input.csv': 'helper',
    'db/main/schema.sql': 'source',
    'db/main/qa/check_b.py': 'test',
    'lib/c/fast.c': 'source',
    'lib/qa/check_c.py': 'test',
    'site/pages/home.html': 'source',
    'site/tests/check_d.py': 'test',
  });
});

test('an __init__.py is source only if there is something in it', () => {
  expectKinds(
    {
      'qa/__init__.py': 'helper',
      'qa/check_a.py': 'test',
      'qa/input.csv': 'helper',
      'spellcheck/__init__.py': 'source',
      'spellcheck/check_b.py': 'test',
    },
    { emptyFiles: ['qa/__init__.py'] },
  );
});
