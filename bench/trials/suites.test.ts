import { expect, test } from 'vitest';
import { needs } from '../../test/support/needs.js';
import { audit } from '../../test/support/project.js';
import { git } from '../../test/support/repo.js';
import { hasSandbox } from '../../test/support/sandbox.js';
import { ONE_ITERATION, scriptedRun } from '../../test/support/scripted-run.js';

const code = (value: string) => `exports.of = function (n) {\n  return ${value};\n};\n`;
const check = (name: string, given: number, wanted: number) =>
  `require('node:test')('${name} of ${given}', () => {
  require('node:assert').equal(require('./${name}.js').of(${given}), ${wanted});
});\n`;

const FILES = {
  'web/package.json': '{"name": "web", "scripts": {"test": "node --test"}}',
  'web/double.js': code('n + 2'),
  'web/half.js': code('n - 2'),
  'web/old.test.js': check('double', 2, 4) + check('half', 4, 2),
  'api/go.mod': 'module api\n\ngo 1.20\n',
  'api/web_test.go': `package api

import ("os"; "strings"; "testing")

func TestAgreesWithWeb(t *testing.T) {
	text, _ := os.ReadFile("../web/half.js")
	if !strings.Contains(string(text), "n - 2") {
		t.Fatal("the rules differ")
	}
}
`,
};

test.runIf(hasSandbox && needs('go'))(
  'in a repo of two languages, a change lands, and one that breaks the other suite is sent back',
  async () => {
    const double = { 'web/double.js': code('n * 2'), 'web/a.test.js': check('double', 5, 10) };
    const half = { 'web/half.js': code('n / 2'), 'web/b.test.js': check('half', 10, 5) };
    const run = scriptedRun(
      {
        audits: [audit('a', 'b')],
        'a/executor': { files: double, runs: '(.*go test.*)' },
        'b/executor': { files: half },
      },
      FILES,
    );
    Object.assign(run.env, { CIH_SANDBOX: 'require', CIH_SANDBOX_WRITABLE: run.folder });

    const { json } = await run.run(...ONE_ITERATION);

    expect(run.log().find(({ name, ended }) => name === 'a/executor' && ended)).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/ok\s+api[\s\S]*double of 5/),
    });
    expect(json.merged).toBe(1);
    expect(git(run.repo, 'diff', '--name-only', 'main', json.branch)).toBe(
      'web/a.test.js\nweb/double.js',
    );
    // The gate had proven it, since a reviewer was asked.
    expect(run.finished()).toContain('b/execution-reviewer');
    expect(run.calls('b/executor')[1].input.feedback.join()).toContain('TestAgreesWithWeb');
    expect(git(run.repo, 'status', '--porcelain', '--ignored')).toBe('');
  },
);
