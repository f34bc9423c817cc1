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
});
