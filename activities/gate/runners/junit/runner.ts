import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { codeOf, messageOf } from '../../../../schemas/errors.js';
import { shell } from '../../../process/run.js';
import { CannotRun } from '../../cannot-run.js';
import { launch, outputTail } from '../../launch.js';
import { readable } from '../reported.js';
import type { Conventions, Runner, SuiteRequest, SuiteResult, TestCheckout } from '../runner.js';
import { outcomesOf } from './outcomes.js';
import { readReport, type TestCase } from './parse.js';
import { JUNIT_FOLDER_VARIABLE, reportFolder, watchReports } from './reports.js';
import { readTap } from './tap.js';

const NOT_FOUND = [126, 127];
const MAVEN_TO_THE_END = '-Dmaven.test.failure.ignore=true -Dsurefire.skipAfterFailureCount=0';
/** What Maven and Gradle say when some tests never ran, though others may have. */
const BROKEN_BUILD = /COMPILATION ERROR|Compilation failed|The forked VM terminated/;
const BUILD_ERROR_LINES = 20;
/** Raise it when ids change, so that no cached run with the old ones is compared. */
const ID_FORMAT = 2;

const conventions: Conventions = {
  tests: ['**/*{.,_}{test,spec}.*'],
  testFolders: ['__tests__', 'spec', 'testFixtures'],
  settings: [
    '**/{pom.xml,mvnw,gradlew,gradle.properties,Makefile,package.json,.rspec,phpunit.xml,phpunit.xml.dist}',
    '**/*.gradle{,.kts}',
    '**/.mvn/**',
    '**/{junit-platform.properties,testng.xml}',
  ],
  code: [
    '**/*.{java,kt,scala,groovy,cs,rb,php,rs,c,cc,cpp,h,hpp,swift,ex,exs,js,mjs,cjs,ts,py,go,sh}',
  ],
  framework: /\borg\.(junit|testng)\b|surefire|CIH_JUNIT_DIR/,
  assertion: /\b(assert|expect|verify)\w*\s*[(.!]|\b(ASSERT|EXPECT)_|\bassert\s/,
  isolatesFiles: false,
};

async function run(
  command: string,
  request: SuiteRequest,
  checkout: TestCheckout,
): Promise<SuiteResult> {
  const freshReports = await watchReports(checkout);
  const broken: string[] = [];
  const ran = await launch(checkout, {
    argv: shell(command),
    env: {
      [JUNIT_FOLDER_VARIABLE]: reportFolder(checkout),
      MAVEN_OPTS: `${process.env.MAVEN_OPTS ?? ''} ${MAVEN_TO_THE_END}`,
      PYTEST_ADDOPTS: `${process.env.PYTEST_ADDOPTS ?? ''} --continue-on-collection-errors`,
      JEST_JUNIT_REPORT_TEST_SUITE_ERRORS: 'true',
    },
    timeoutSeconds: request.timeoutSeconds,
    onLine(line) {
      if (broken.length > 0 ? broken.length < BUILD_ERROR_LINES : BROKEN_BUILD.test(line))
        broken.push(line);
    },
  });
  const output = readable(outputTail(ran), checkout);
  if (ran.ending === 'timeout') return { kind: 'timeout', cause: `the time ran out\n${output}` };

  let cases: TestCase[] = [];
  for (const report of await freshReports()) {
    try {
      cases = cases.concat(await (report.endsWith('.tap') ? readTap : readReport)(report));
    } catch (error) {
      if (codeOf(error)) throw error;
      broken.push(`${basename(report)} is not a whole report: ${messageOf(error)}`, output);
    }
  }

  const failed = ran.exitCode !== 0;
  if (cases.length === 0 && (!failed || NOT_FOUND.includes(ran.exitCode ?? 0))) {
    const cause = `"${command}" wrote no JUnit XML; have it write into the folder $${JUNIT_FOLDER_VARIABLE}`;
    return { kind: 'error', cause: `${cause}\n${output}` };
  }

  // A command that fails and reports nothing is how a compile error looks from here.
  const unbuilt = cases.length === 0 || broken.length > 0 || BROKEN_BUILD.test(ran.stderr);
  const message = readable(broken.join('\n'), checkout) || output;
  const unexplained = failed && !unbuilt && !cases.some(({ status }) => status === 'failed');
  const outcomes = await outcomesOf(cases, checkout);
  if (unbuilt) outcomes.loadFailures.push({ path: '', message });
  return { kind: 'complete', ...outcomes, ...(unexplained ? { complaint: output } : {}) };
}

function mavenCommand({ cwd }: TestCheckout): string | null {
  if (!existsSync(join(cwd, 'pom.xml'))) return null;
  return `${existsSync(join(cwd, 'mvnw')) ? './mvnw' : 'mvn'} --batch-mode --fail-at-end test`;
}

/** Any command that writes JUnit XML. It cannot pick tests, so every run is of the whole suite. */
export const junit: Runner = {
  name: 'junit',
  // Without a command, it is detected for Maven alone.
  language: 'JVM',
  conventions,
  detects: async ({ files, settings }) =>
    settings.test_command !== null || files.includes('pom.xml'),

  async locate(checkout) {
    const command = checkout.project.settings.test_command ?? mavenCommand(checkout);
    if (command === null) {
      throw new CannotRun(
        `give a test_command that writes JUnit XML into $${JUNIT_FOLDER_VARIABLE}`,
      );
    }
    const java = await launch(checkout, { argv: ['java', '-version'], timeoutSeconds: 60 });
    return {
      command,
      fingerprint: `${ID_FORMAT} ${java.exitCode === 0 ? java.stderr : ''}`,
      run: (request, checkout) => run(command, request, checkout),
    };
  },
};
