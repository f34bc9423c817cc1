import { expect, test } from 'vitest';
import { layoutOf } from '../../../../../activities/gate/runners/unittest/layout.js';
import { unittest } from '../../../../../activities/gate/runners/unittest/runner.js';
import type { SuiteSettings } from '../../../../../schemas/suite.js';

const CASE = 'import unittest\nclass T(unittest.TestCase): pass\n';
const FUNCTION = 'def test_it(): pass\n';
const SITE = { 'manage.py': 'import django', 'shop/tests.py': 'from django.test import TestCase' };

const viewOf = (files: Record<string, string>, test_command: string | null = null) => ({
  files: Object.keys(files),
  read: async (path: string) => files[path] ?? null,
  settings: { test_command } as SuiteSettings,
});

test.each([
  [SITE, './python manage.py test'],
  [{ ...SITE, 'tox.ini': '[pytest]\n', 'requirements.txt': 'pytest' }, './python manage.py test'],
  [{ 'a/manage.py': 'django', 'a/b/tests.py': CASE }, 'cd a && ../python manage.py test'],
  [{ 'runtests.py': '', 'test_a.py': CASE }, './python runtests.py'],
  [{ 'tests/runtests.py': 'django', 'tests/test_a.py': CASE }, './python tests/runtests.py'],
  [
    { 'tests/settings.py': 'INSTALLED_APPS = []', 'tests/test_a.py': CASE },
    './python -m django test --settings=tests.settings',
  ],
  [{ 'tests.py': CASE, 'lib/testing.py': '' }, './python -m unittest discover'],
  [{ 'tests/test_a.py': 'def load_tests(): pass' }, './python -m unittest discover -s tests'],
])('%j needs unittest, with "%s"', async (files, command) => {
  expect(await unittest.detects(viewOf(files))).toBe(true);
  expect((await layoutOf(viewOf(files))).command('./python')).toBe(command);
});

test.each([
  [{ ...SITE, 'requirements/test.txt': 'pytest-django' }, false],
  [{ ...SITE, 'conftest.py': '' }, false],
  [{ 'manage.py': 'django', 'test_a.py': FUNCTION }, false],
  [{ 'test_a.py': CASE, 'test_b.py': `\uFEFF${FUNCTION}` }, false],
  [{ 'test_a.py': CASE, 'pyproject.toml': '[tool.pytest.ini_options]' }, false],
  [{ 'test_a.py': CASE }, true],
  [{ 'test_a.py': CASE, 'runtests.py': 'pytest.main()' }, true],
])('%j keeps pytest, and can do without it: %s', async (files, suitsUnittest) => {
  expect(await unittest.detects(viewOf(files))).toBe(false);
  expect(await layoutOf(viewOf(files))).toMatchObject({ suitsUnittest });
});

test.each([
  ['coverage run -m unittest discover', true],
  ['uv run ./manage.py test --parallel', true],
  ['python tests/runtests.py', true],
  ['python -m pytest', false],
  ['OUT=$CIH_JUNIT_DIR python runtests.py', false],
])('the command "%s" selects unittest: %s', async (command, selects) => {
  expect(await unittest.detects(viewOf({ 'conftest.py': '' }, command))).toBe(selects);
});

test('each folder of tests that is no package gets its own discovery', async () => {
  const files = { 'src/a/__init__.py': '', 'src/a/b_test.py': CASE, 'my tests/test_c.py': CASE };

  expect((await layoutOf(viewOf(files))).command('py')).toBe(
    "py -m unittest discover -s 'my tests'; py -m unittest discover -s src -p '*_test*.py'",
  );
});
