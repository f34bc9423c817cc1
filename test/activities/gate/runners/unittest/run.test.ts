import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { unittest } from '../../../../../activities/gate/runners/unittest/runner.js';
import { flagIds, gateOn, LIBRARY, LOANS, sharedGate } from '../../../../support/gate.js';
import { folderWith, inCheckout } from '../in-checkout.js';

const runnerOn = (files: Record<string, string>, test_command: string | null = null) =>
  inCheckout(unittest, folderWith(files), { test_command });

const KINDS = `import unittest

class A(unittest.TestCase):
    def test_a_fails(self): self.assertEqual(1, 2)
    def test_passes(self): unittest.TestSuite([A("test_a_fails")]).run(unittest.TestResult())
    def test_raises(self): 1 / 0
    @unittest.skip("no")
    def test_skipped(self): pass
    @unittest.expectedFailure
    def test_expected(self): self.fail()
    @unittest.expectedFailure
    def test_unexpected(self): pass
    def test_subtests(self):
        for n in (1, 0, 1):
            with self.subTest(n): self.assertTrue(n)
    def test_subtest_skipped(self):
        with self.subTest(1): self.skipTest("no")
        with self.subTest(2): pass
setattr(A, "test_row_0_zero", lambda self: None)

class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError("no server")
    def test_one(self): pass
    def test_two(self): pass

class C(unittest.TestCase):
    @classmethod
    def tearDownClass(cls): raise OSError
    def test_torn(self): pass

class D(unittest.TestCase):
    def test_last(self): pass

def tearDownModule(): raise OSError
`;

const DOCTESTS = `import doctest, lib
def load_tests(loader, tests, pattern):
    tests.addTests([doctest.DocTestSuite(lib), doctest.DocFileSuite("README.md")])
    return tests
`;

test('each test gets its outcome, whatever fails first', async () => {
  const { run } = await runnerOn(
    {
      'test_a.py': KINDS,
      'test_docs.py': DOCTESTS,
      'test_import.py': 'from lib import absent',
      'test_skip.py': 'import unittest\nraise unittest.SkipTest("not here")',
      'lib.py': 'def one():\n    """\n    >>> one()\n    1\n    """\n    return 1\n',
      'README.md': '>>> 1\n2\n',
    },
    'python3 -m unittest --failfast --buffer',
  );

  const { statuses, tests, loadFailures, skippedFiles, testFiles } = await run();

  expect(statuses).toEqual({
    'test_a.py::A::test_a_fails': 'failed',
    'test_a.py::A::test_passes': 'passed',
    'test_a.py::A::test_raises': 'failed',
    'test_a.py::A::test_skipped': 'skipped',
    'test_a.py::A::test_expected': 'skipped',
    'test_a.py::A::test_unexpected': 'failed',
    'test_a.py::A::test_subtests': 'failed',
    'test_a.py::A::test_subtest_skipped': 'passed',
    'test_a.py::A::test_row[row0-zero]': 'passed',
    'test_a.py::B::test_one': 'failed',
    'test_a.py::B::test_two': 'failed',
    'test_a.py::C::test_torn': 'failed',
    'test_a.py::D::test_last': 'failed',
    'lib.py::lib.one': 'passed',
    'README.md::README.md': 'failed',
  });
  expect(tests.filter(({ assertion }) => assertion).map(({ id }) => id.split('::').at(-1))).toEqual(
    ['test_a_fails', 'test_subtests', 'README.md'],
  );
  expect(loadFailures).toEqual([
    { path: 'test_import.py', message: expect.stringMatching(/^ImportError: cannot import/) },
  ]);
  expect(skippedFiles).toEqual({ 'test_skip.py': 'not here' });
  expect(testFiles).not.toContain('lib.py');
});

test('after a crash or a hang, the other tests still run', async () => {
  const { run } = await runnerOn({
    'test_a.py': 'import os\nos._exit(3)',
    'test_b.py': `import os, time, unittest
class A(unittest.TestCase):
    def test_crashes(self): os._exit(0)
class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): time.sleep(999)
    def test_hangs(self): pass
class C(unittest.TestCase):
    def test_passes(self): pass
`,
  });

  const hungBefore = { ids: ['test_b.py::B::test_hangs'], seconds: 0.2 };
  const { statuses, loadFailures } = await run({ hungBefore });

  expect(Object.values(statuses)).toEqual(['crashed', 'hung', 'passed']);
  expect(loadFailures).toMatchObject([{ path: 'test_a.py' }]);
});

test('tests are selected and repeated under a script that takes no labels', async () => {
  const { run } = await runnerOn({
    'runtests.py': `import unittest
for name in ("test_a", "test_b"):
    suite = unittest.defaultTestLoader.loadTestsFromName(name)
    assert unittest.TextTestRunner().run(suite).wasSuccessful()
`,
    'test_a.py': KINDS,
    'test_b.py': KINDS,
  });
  const ids = ['test_a.py::A::test_raises', 'test_b.py::A::test_passes'];

  const result = await run({ only: { files: ['test_a.py', 'test_b.py'], ids }, repeat: 'all' });

  expect(Object.keys(result.statuses)).toEqual(ids);
});

const FINES = `import unittest
from library.loans import fine, renewals


class Loans(unittest.TestCase):
    def test_fine(self):
        self.assertEqual(fine(2), 40)
`;

test('a project whose environment has no pytest gets unittest, with coverage and mutants', async () => {
  const { [LOANS]: loans, 'library/__init__.py': marker, '.gitignore': ignored } = LIBRARY;
  const source = { [LOANS]: loans, 'library/__init__.py': marker, '.gitignore': ignored };
  const gate = gateOn({ ...source, 'tests/test_loans.py': FINES });
  execFileSync('python3', ['-m', 'venv', '--without-pip', join(gate.repo, '.venv')]);
  const more = '\n    def test_renewals(self):\n        self.assertEqual(renewals(1), 2)\n';

  // The new test is in a folder that base's command does not reach.
  const verdict = await gate.judge({ 'tests/unit/test_more.py': FINES + more }, 'tests');

  expect(verdict).toMatchObject({ proven: true, flags: [] });
  expect(verdict.evidence.test_command).toMatch(
    /\.venv\/bin\/python -m unittest discover -s tests$/,
  );
});

const MODELS = `from django.db import models


class Book(models.Model):
    days = models.IntegerField()


def fine(days):
    return days * 20
`;
const TESTS = `from django.test import SimpleTestCase, TestCase
from shop.models import Book, fine


class Plain(SimpleTestCase):
    def test_fine(self):
        self.assertEqual(fine(2), 40)


class Stored(TestCase):
    def test_none(self):
        self.assertEqual(Book.objects.count(), 0)
`;
const site = sharedGate({
  'manage.py': `import os, sys
from django.core.management import execute_from_command_line
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
execute_from_command_line(sys.argv)
`,
  'settings.py': `INSTALLED_APPS = ["shop"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "TEST": {"NAME": "test.db"}}}
`,
  'test.db': 'Django would ask whether to delete this.',
  'shop/__init__.py': '',
  'shop/models.py': MODELS,
  'shop/tests.py': TESTS,
});
const DJANGO = { test_command: 'python3 manage.py test --parallel 2 --failfast --keepdb' };

test('a fix of a Django project is proven on a database of its own', async () => {
  const verdict = await site(DJANGO).judge({
    'shop/models.py': MODELS.replace('days * 20', 'max(days, 0) * 20'),
    'shop/tests.py': `${TESTS}
    def test_early(self):
        self.assertEqual(fine(Book.objects.create(days=-1).days), 0)
`,
  });

  expect([verdict.proven, flagIds(verdict)]).toEqual([true, []]);
  expect(verdict.evidence.witnesses).toMatchObject([{ test: 'shop/tests.py::Stored::test_early' }]);
  expect(verdict.evidence.summary).toContain('coverage: tests execute 1 of 1 changed statement');
});

test('calls into a module that needs Django’s settings are replayed', async () => {
  const capped = MODELS.replace('days * 20', 'min(days, 30) * 20');

  const verdict = await site(DJANGO).judge({ 'shop/models.py': capped }, 'refactor');

  expect(verdict).toMatchObject({ proven: false, reason: expect.stringContaining('fine(31)') });
});
