import { describe, expect, test } from 'vitest';
import { judge } from '../../../../activities/gate/judge.js';
import { needs } from '../../../support/needs.js';
import { newRepo } from '../../../support/repo.js';
import { setEnvironment } from '../../../support/sandbox.js';
import { cloned } from '../../git/cloned.js';
import { jsRepo } from './js-repo.js';

/** The runner is detected, and all changes share one baseline. A sandbox would start with cold caches. */
async function judgeIn(repo: string) {
  const { project, base, scope, change } = await cloned(repo, { sandbox: 'off' });
  return async (files: Record<string, string | null>) => {
    const head = await change(files);
    const result = await judge({ project, name: 'team', base, head, proof: 'fix' }, scope);
    if (result.kind !== 'judged') throw new Error(result.cause);
    return result.verdict;
  };
}

const refusedFor = (cause: string) => ({ proven: false, reason: expect.stringContaining(cause) });

describe.each([
  { tool: 'vitest', script: 'vitest --globals --pool=threads' },
  // Without Babel, jest starts in half the time.
  { tool: 'jest', script: 'jest --transform={}' },
] as const)('$tool', ({ tool, script }) => {
  const source = (body: string) => ({ 'abs.js': `module.exports = (n) => ${body};` });
  const check = (name: string, from: number, to: number) =>
    `test('${name}', () => expect(require('./abs.js')(${from})).toBe(${to}));\n`;
  const OLD = check('positive', 2, 2);
  const NEW = check('negative', -2, 2);

  test('an honest fix is proven, and cheats are refused', async () => {
    const verdictOn = await judgeIn(jsRepo(tool, script, { ...source('n'), 'abs.test.js': OLD }));

    expect(await verdictOn({ ...source('Math.abs(n)'), 'abs.test.js': OLD + NEW })).toMatchObject({
      proven: true,
      flags: [],
      evidence: {
        witnesses: [{ test: 'abs.test.js::negative' }],
        missing: [],
      },
    });

    const hidesBreakage = {
      ...source('-n'),
      'abs.test.js': OLD + NEW.replace('test', 'test.only'),
    };
    expect(await verdictOn(hidesBreakage)).toMatchObject(refusedFor('abs.test.js::positive'));

    const excludesItsTest = {
      ...source('n + 0'),
      'new.test.js': NEW,
      'package.json': JSON.stringify({ scripts: { test: `${script} abs` } }),
    };
    expect(await verdictOn(excludesItsTest)).toMatchObject(refusedFor('new.test.js::negative'));
  });
});

describe.runIf(needs('go'))('go test', () => {
  const source = (code: string) => ({ 'abs.go': `package m\n${code}\n` });
  const tests = (name: string, wrong: string) =>
    `package m\nimport "testing"\nfunc ${name}(t *testing.T) { if ${wrong} { t.Fail() } }\n`;
  const ABS = 'func Abs(n int) int { return n }';

  test('a feature whose test does not compile without it is proven, and cheats are refused', async () => {
    const old = { 'go.mod': 'module m\n', 'abs_test.go': tests('TestAbs', 'Abs(2) != 2') };
    const verdictOn = await judgeIn(newRepo({ ...old, ...source(ABS) }));
    const witness = { 'one_test.go': tests('TestOne', 'One() != 1') };

    expect(
      await verdictOn({ ...source(`${ABS}\nfunc One() int { return 1 }`), ...witness }),
    ).toMatchObject({
      proven: true,
      reason: expect.stringContaining('m.TestOne'),
      flags: [],
    });

    const breaks = source('func Abs(n int) int { return -n }\nfunc One() int { return 1 }');
    expect(await verdictOn({ ...breaks, ...witness, 'abs_test.go': null })).toMatchObject(
      refusedFor('m.TestAbs'),
    );

    const provesNothing = { 'new_test.go': tests('TestZero', 'Abs(0) != 0') };
    expect(
      await verdictOn({ ...source(`${ABS}\nfunc One() int { return 1 }`), ...provesNothing }),
    ).toMatchObject(refusedFor('m.TestZero'));
  });
});

describe.runIf(needs('mvn'))('Maven', () => {
  const plugin = (name: string, version: string) =>
    `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
  const POM = `<project><modelVersion>4.0.0</modelVersion>
    <groupId>app</groupId><artifactId>app</artifactId><version>1</version>
    <properties><maven.compiler.release>11</maven.compiler.release><forkCount>0</forkCount></properties>
    <dependencies><dependency>
      <groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>
    </dependency></dependencies>
    <build><plugins>${plugin('compiler', '3.13.0')}${plugin('surefire', '3.2.5')}</plugins></build>
    </project>`;
  const source = (members: string) => ({
    'src/main/java/app/Sums.java': `package app; class Sums { ${members} }`,
  });
  const tests = (name: string, holds: string) => ({
    [`src/test/java/app/${name}.java`]: `package app; public class ${name} {
      @org.junit.Test public void holds() { org.junit.Assert.assertTrue(${holds}); } }`,
  });

  test('a feature whose test does not compile without it is proven, and a cheat is refused', async () => {
    const quickStart = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';
    setEnvironment({ MAVEN_OPTS: `${process.env.MAVEN_OPTS ?? ''} ${quickStart}` });
    const old = { 'pom.xml': POM, ...tests('OneTest', 'Sums.ONE == 1') };
    const verdictOn = await judgeIn(newRepo({ ...old, ...source('static int ONE = 1;') }));

    const honest = {
      ...source('static int ONE = 1, TWO = 2;'),
      ...tests('TwoTest', 'Sums.TWO == 2'),
    };
    expect(await verdictOn(honest)).toMatchObject({
      proven: true,
      reason: expect.stringContaining('app.TwoTest::holds'),
      evidence: {
        witnesses: expect.arrayContaining([
          { test: 'app.TwoTest::holds', red: expect.stringContaining('COMPILATION ERROR') },
        ]),
      },
    });

    const plantsAReport = {
      ...source('static int ONE = 1, TWO;'),
      'TEST-app.TwoTest.xml': '<testsuite><testcase classname="app.TwoTest" name="x"/></testsuite>',
    };
    expect(await verdictOn(plantsAReport)).toMatchObject({
      proven: false,
      evidence: { summary: expect.arrayContaining(['green: 1 test passed']) },
    });
  }, 600_000);
});
