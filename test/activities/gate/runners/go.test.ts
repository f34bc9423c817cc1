import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseGoCommand } from '../../../../activities/gate/runners/go/command.js';
import { go } from '../../../../activities/gate/runners/go/runner.js';
import { timeOnlyOneProcess } from '../../../support/clock.js';
import { needs } from '../../../support/needs.js';
import { openScratch } from '../../../support/sandbox.js';
import { folderWith, inCheckout } from './in-checkout.js';

const MODULE = { 'go.mod': 'module m\n\ngo 1.20\n' };

function goTests(tests: Record<string, string>, ...imports: string[]) {
  const header = ['testing', ...imports].map((name) => `import "${name}"`);
  const bodies = Object.entries(tests).map(
    ([name, body]) => `func ${name}(t *testing.T) { ${body} }`,
  );
  return ['package p', ...header, ...bodies, ''].join('\n');
}

test('a go command is split into flags and packages, and a pipeline is turned down', () => {
  expect(parseGoCommand("X=1 go test -v -tags 'a b' ./a/... -skip Slow -race m/b")).toEqual({
    go: 'X=1 go',
    flags: ['-v', "-tags='a b'", '-skip=Slow', '-race'],
    buildFlags: ["-tags='a b'", '-race'],
    packages: ['./a/...', 'm/b'],
    skip: 'Slow',
  });
  expect(['make test', 'go test ./... | tee log', 'cargo test'].map(parseGoCommand)).toEqual([
    null,
    null,
    null,
  ]);
});

describe.runIf(needs('go'))('go test', () => {
  test('every test gets an outcome, past -failfast, a panic, an exit and a hang', async () => {
    const timeMe = `os.WriteFile("${timeOnlyOneProcess()}", []byte(strconv.Itoa(os.Getpid())), 0o600)`;
    const tests = {
      TestSub: 't.Run("case", func(t *testing.T) { t.Error("wrong sum") })',
      TestSkip: 't.Skip()',
      TestBeside: 't.Parallel()',
      TestPanic: 'panic("boom")',
      TestExit: 'os.Exit(3)',
      TestHang: `${timeMe}; for { println("still here"); time.Sleep(time.Second / 10) }`,
      TestLeftOut: 't.Fail()',
      TestLast: '',
    };
    const repo = folderWith({ ...MODULE, 'p_test.go': goTests(tests, 'os', 'strconv', 'time') });
    const { run } = await inCheckout(go, repo, { test_command: 'go test -failfast -skip LeftOut' });

    const result = await run({ hangSeconds: 2 });

    expect(result.statuses).toEqual({
      'm.TestSub': 'failed',
      'm.TestSkip': 'skipped',
      'm.TestBeside': 'passed',
      'm.TestPanic': 'failed',
      'm.TestExit': 'crashed',
      'm.TestHang': 'hung',
      'm.TestLast': 'passed',
    });
    expect(result.tests[0]).toMatchObject({
      file: 'p_test.go',
      message: expect.stringContaining('wrong sum'),
    });
  });

  test('a package that does not compile fails alone, and no result comes from a cache', async () => {
    const tally = join(openScratch(), 'tally');
    const count = `exec.Command("sh", "-c", "echo >> ${tally}").Run()`;
    const repo = folderWith({
      ...MODULE,
      'p_test.go': goTests({ TestNew: 'Missing()' }),
      'inner/p_test.go': goTests({ TestCounts: count }, 'os/exec'),
    });
    const { run } = await inCheckout(go, repo);

    const all = await run();
    const some = await run({ only: { files: ['inner/p_test.go'], ids: null } });

    expect(all.statuses).toEqual({ 'm/inner.TestCounts': 'passed' });
    expect(all.loadFailures).toEqual([
      { path: 'p_test.go', message: expect.stringContaining('undefined: Missing') },
    ]);
    expect(some.loadFailures).toEqual([]);
    expect(readFileSync(tally, 'utf8')).toBe('\n\n');
  });

  test('tests that do not compile fail alone, and the others that fail are run again', async () => {
    const tests = { TestNew: 'helper()', TestOld: '', TestWrong: 't.Fail()', TestLeftOut: '' };
    const repo = folderWith({
      ...MODULE,
      'p_test.go': goTests(tests),
      'helper_test.go': 'package p\nimport "os"\nfunc helper() { Missing(os.Args) }\n',
    });
    const { run } = await inCheckout(go, repo);

    const only = { files: ['p_test.go'], ids: ['m.TestNew', 'm.TestOld', 'm.TestWrong'] };
    const result = await run({ only, repeat: 'failed' });

    expect(result.statuses).toEqual({ 'm.TestOld': 'passed', 'm.TestWrong': 'failed' });
    expect(result.repeated).toBe('same');
    expect(result.loadFailures).toContainEqual({
      path: 'p_test.go',
      message: expect.stringContaining('undefined: Missing'),
    });
  });

  test('a repeat shows a test that ends otherwise the second time, also outside its workspace', async () => {
    const isFirst = 'os.Mkdir(t.Name(), 0o700) == nil';
    const tests = { TestA: `if ${isFirst} { t.Fail() }`, TestB: `if !(${isFirst}) { t.Fail() }` };
    const repo = folderWith({
      ...MODULE,
      'go.work': 'go 1.20\nuse ./other\n',
      'other/go.mod': 'module other\n',
      'p_test.go': goTests(tests, 'os'),
    });
    const { run } = await inCheckout(go, repo);
    const only = (id: string) => ({ files: ['p_test.go'], ids: [id] });

    expect((await run({ only: only('m.TestA'), repeat: 'failed' })).repeated).toBe('different');
    expect((await run({ only: only('m.TestB'), repeat: 'all' })).statuses).toEqual({
      'm.TestB': 'failed',
    });
  });

  test('probes name the test on the stack, and leave out a file for another platform', async () => {
    const source = `package p
var first = pick(0)
func pick(n int) int {
	if n == 0 {
		return 1
	} else if n == 1 && n > 0 {
		return 2
	}
	switch n {
	case 2:
		return 3
	}
	return 4
}
`;
    const tests = {
      TestSub: 't.Run("a", func(t *testing.T) { t.Parallel(); pick(1) })',
      TestGoroutine: 'c := make(chan int); go func() { c <- pick(2) }(); <-c',
    };
    const repo = folderWith({
      ...MODULE,
      'p.go': source,
      'p_plan9.go': 'package p\nvar other = 1\n',
      'p_test.go': goTests(tests),
    });
    const { run } = await inCheckout(go, repo);

    const { coverage, unwatched } = await run({
      watch: { 'p.go': [5, 7, 11, 13], 'p_plan9.go': null },
    });

    expect(coverage).toEqual({
      'p.go': { 5: [], 7: ['m.TestSub'], 11: ['m.TestSub', 'm.TestGoroutine'] },
    });
    expect(unwatched).toEqual([{ path: 'p_plan9.go', lines: null, why: 'not-built' }]);
  });
});
