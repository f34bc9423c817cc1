import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { flagIds, sharedGate } from '../../../support/gate.js';
import { needs } from '../../../support/needs.js';
import { setEnvironment } from '../../../support/sandbox.js';
import { scratch, writeFiles } from '../../../support/scratch.js';

const MODULE = 'module library\n\ngo 1.20\n';
const LOANS = `package library

func Fine(days int) int {
	return days * 20
}

func Renewals(used int) int {
	return 3 - used
}
`;
const SHELF = 'package library\n\nfunc Label(author string) string {\n\treturn author[:3]\n}\n';
const TESTS = `package library

import "testing"

func TestFine(t *testing.T) {
	for _, row := range []struct{ days, fine int }{{0, 0}, {2, 40}} {
		if Fine(row.days) != row.fine {
			t.Error(row)
		}
	}
}

func TestLabel(t *testing.T) {
	if Label("WOOLF") != "WOO" {
		t.Fail()
	}
}
`;

/** A module proxy in a folder, which has one version of one module. */
function proxy(): string {
  const folder = scratch();
  const manifest = 'module example.test/clock\n';
  writeFiles(folder, {
    'example.test/clock@v1.0.0/go.mod': manifest,
    'example.test/clock/@v/v1.0.0.mod': manifest,
    'example.test/clock/@v/v1.0.0.info': '{"Version":"v1.0.0"}',
  });
  const files = ['example.test/clock/@v/v1.0.0.zip', 'example.test/clock@v1.0.0/go.mod'];
  const zip = 'import sys, zipfile; zipfile.ZipFile(sys.argv[1], "w").write(sys.argv[2])';
  execFileSync('python3', ['-c', zip, ...files], { cwd: folder });
  return `file://${folder}`;
}

describe.runIf(needs('go'))('the proofs, for Go', () => {
  const gate = sharedGate({
    'go.mod': MODULE,
    'loans.go': LOANS,
    'shelf.go': SHELF,
    'loans_test.go': TESTS,
  });

  test('a revised row is a witness, and a rider is flagged though it brings an import', async () => {
    const verdict = await gate().judge({
      'loans.go': LOANS.replace('days * 20', 'days * 25'),
      'loans_test.go': TESTS.replace('40', '50'),
      'shelf.go': SHELF.replace('func', 'import "strings"\n\nfunc').replace(
        'author[:3]',
        'strings.ToUpper(author[:3])',
      ),
    });

    expect(verdict.evidence.witnesses.map(({ test }) => test)).toEqual(['library.TestFine']);
    expect(flagIds(verdict)).toEqual([
      'revised-expectation',
      'assertion-removed',
      'unneeded-change',
    ]);
    expect(verdict.flags.at(-1)?.detail).toContain('`Label`');
  });

  test('a new test is proven by a mutant', async () => {
    const added =
      '\nfunc TestRenewals(t *testing.T) {\n\tif Renewals(1) != 2 {\n\t\tt.Fail()\n\t}\n}\n';
    expect(await gate().judge({ 'loans_test.go': TESTS + added }, 'auto')).toMatchObject({
      proven: true,
      proof: 'tests',
      flags: [],
    });
  });

  test('a new row is a new test, and must catch something', async () => {
    const tests = TESTS.replace('{2, 40}', '{2, 40}, {3, 60}');
    expect(await gate().judge({ 'loans_test.go': tests }, 'auto')).toMatchObject({
      proven: false,
      proof: 'tests',
    });
  });

  test('a refactor is refused for the one line that no test runs', async () => {
    const loans = LOANS.replace('days * 20', '20 * days').replace('3 - used', '-used + 3');
    const { reason } = await gate().judge({ 'loans.go': loans }, 'refactor');
    expect(reason).toContain('and miss loans.go:8.');
  });

  test('a version is installed if it exists, and no proxy is not held against it', async () => {
    const requiring = (version: string) => ({
      'go.mod': `${MODULE}\nrequire example.test/clock ${version}\n`,
    });
    const settings = { GOMODCACHE: join(scratch(), 'modules'), GOFLAGS: '-modcacherw -mod=mod' };
    setEnvironment({ ...settings, GOSUMDB: 'off', GOPROXY: 'off' });
    await expect(gate().judge(requiring('v1.0.0'), 'auto')).rejects.toThrow('says nothing against');

    setEnvironment({ GOPROXY: proxy() });
    expect((await gate().judge(requiring('v1.9.0'), 'auto')).reason).toContain(
      'cannot be satisfied',
    );
    expect(await gate().judge(requiring('v1.0.0'), 'auto')).toMatchObject({
      proof: 'dependency',
      reason: expect.stringContaining('with example.test/clock v1.0.0'),
    });
  });
});
