import { jsonOrNull } from '../../../../rules/or-else.js';
import { clip, shellWord } from '../../../../rules/text.js';
import type { PackageView } from '../runner.js';
import { JUNIT_FOLDER_VARIABLE } from './reports.js';

const FOLDER = `$${JUNIT_FOLDER_VARIABLE}`;
const XML = `"${FOLDER}/all.xml"`;
const TAP = `"${FOLDER}/all.tap"`;
const JASMINE = `const j = new (require("jasmine"))(); j.addReporter(new (require("jasmine-reporters").JUnitXmlReporter)({savePath: process.env.${JUNIT_FOLDER_VARIABLE}})); j.loadConfigFile().then(() => j.execute())`;

interface Tool {
  /** Matches the step of a test script that starts it. */
  step?: RegExp;
  /** Matches a file of a package that uses it. */
  file?: RegExp;
  /** `call` is that step, or else the tool's usual call. */
  command(call: string): string;
  usualCall?: string;
  needs?: string;
}

const adding = (flags: string) => (call: string) => `${call} ${flags}`;

const TOOLS: Tool[] = [
  { step: /^tap\b/, command: (call) => `npx ${call} --reporter=tap > ${TAP}` },
  { step: /^tape\b/, command: (call) => `npx ${call} > ${TAP}` },
  { step: /^bats\b/, command: adding(`--tap > ${TAP}`) },
  {
    step: /^jasmine(?!-)\b/,
    command: () => `node -e ${shellWord(JASMINE)}`,
    needs: 'jasmine-reporters',
  },
  {
    step: /^karma start\b/,
    command: (call) =>
      `npx ${call} --single-run --reporters junit; find . -name "TESTS*.xml" -not -path "*/node_modules/*" -exec mv {} "${FOLDER}" ";"`,
    needs: 'karma-junit-reporter',
  },
  {
    step: /^playwright test\b/,
    command: (call) => `PLAYWRIGHT_JUNIT_OUTPUT_NAME=${XML} npx ${call} --reporter=junit`,
  },
  {
    step: /^bun test\b/,
    file: /^(bun\.lockb?|bunfig\.toml)$/,
    usualCall: 'bun test',
    command: adding(`--reporter=junit --reporter-outfile=${XML}`),
  },
  {
    step: /^deno test\b/,
    file: /^deno\.jsonc?$/,
    usualCall: 'deno test',
    command: adding(`--junit-path=${XML}`),
  },
  {
    file: /^(\.rspec|spec\/.*_spec\.rb)$/,
    command: () => `bundle exec rspec --format RspecJunitFormatter --out ${XML}`,
    needs: 'rspec_junit_formatter',
  },
  { file: /^phpunit(\.dist)?\.xml/, command: () => `vendor/bin/phpunit --log-junit ${XML}` },
  { file: /^gradlew$/, command: () => './gradlew test --continue' },
  { file: /^(build|settings)\.gradle/, command: () => 'gradle test --continue' },
  {
    file: /\.(slnx?|[cf]sproj)$/,
    command: () => `dotnet test --logger "junit;LogFilePath=${FOLDER}/{assembly}.xml"`,
    needs: 'JunitXml.TestLogger',
  },
  {
    file: /^mix\.exs$/,
    command: () =>
      `mix test --formatter JUnitFormatter; find _build -name test-junit-report.xml -exec mv {} "${FOLDER}" ";"`,
    needs: 'junit_formatter',
  },
  { file: /^Package\.swift$/, command: () => `swift test --parallel --xunit-output ${XML}` },
  {
    file: /^CMakeLists\.txt$/,
    command: () =>
      `cmake -B build && cmake --build build && ctest --test-dir build --output-junit ${XML}`,
  },
];

/** The package's own way to run its tests: its text, where it stands, and the command that runs it. */
async function testScript({ read }: PackageView) {
  for (const [file, call] of [
    ['package.json', 'npm test --silent'],
    ['composer.json', 'composer test'],
    ['deno.json', 'deno task test'],
  ] as const) {
    type Scripts = Record<'scripts' | 'tasks', { test?: unknown } | undefined>;
    const manifest = jsonOrNull<Scripts>((await read(file))?.trimStart() ?? '');
    const text = (manifest?.scripts ?? manifest?.tasks)?.test;
    if (typeof text === 'string' && !text.includes('no test specified'))
      return { file, text, call };
  }
  const recipe = /^test:.*\r?\n\t(.*)/m.exec((await read('Makefile')) ?? '')?.[1];
  return recipe ? { file: 'Makefile', text: recipe.trim(), call: 'make -s test' } : null;
}

const flagsFor = (command: string): string =>
  `  --tdd-adapter junit --test-command ${shellWord(command)}`;

/** For a package whose runner cih does not know: the test script that it has, and a command to give. */
export async function junitAdvice(view: PackageView): Promise<string> {
  const script = await testScript(view);
  const seen = script
    ? `The test script in ${script.file} is ${JSON.stringify(clip(script.text, 200))}.`
    : 'No test script was found.';
  const steps = (script?.text ?? '')
    .split(/&&|[;|]/)
    .map((step) => step.trim().replace(/^((npx|c8|nyc|cross-env|\w+=\S*) +)+/, ''));
  const stepOf = ({ step }: Tool): string | undefined => steps.find((one) => step?.test(one));
  const tool =
    TOOLS.find(stepOf) ?? TOOLS.find(({ file }) => view.files.some((path) => file?.test(path)));

  if (tool) {
    const first = tool.needs ? `Add ${tool.needs} to the project, and have` : 'Have';
    const command = tool.command(stepOf(tool) ?? tool.usualCall ?? '');
    return `${seen} ${first} the tests write a report that cih reads, JUnit XML or TAP:\n${flagsFor(command)}`;
  }
  const call = script?.call ?? 'YOUR_TEST_COMMAND';
  const asOneTest = `${call} && r= || r="<failure/>"; echo "<testsuite><testcase name=\\"all\\">$r</testcase></testsuite>" > ${XML}`;
  return [
    `${seen} Give a command that writes JUnit XML into ${FOLDER}. This one reports the whole suite as a single test:`,
    flagsFor(asOneTest),
    'If the tests print TAP, this one reports each of them:',
    flagsFor(`${call} > ${TAP}`),
  ].join('\n');
}
