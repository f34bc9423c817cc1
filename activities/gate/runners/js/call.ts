// Finds a test tool's own call in a package's scripts, to which cih can add flags.
import type { SuiteSettings } from '../../../../schemas/suite.js';
import { fansOut, isCheck, type Manifest, type Step, stepsOf } from './script.js';

export const JS_TOOLS = ['vitest', 'jest', 'mocha', 'ava', 'node'] as const;
export type JsTool = (typeof JS_TOOLS)[number];

const program = (name: string): RegExp =>
  new RegExp(`(?<=^|\\s)(?:[^\\s=]*/)?${name}(?:\\.[cm]?js)?(?=\\s|$)`);

/** The word that starts each tool. */
const PROGRAMS: Record<JsTool, RegExp> = {
  vitest: program('vitest'),
  jest: program('jest'),
  mocha: program('(?:_|ts-)?mocha'),
  ava: program('ava(?:/\\S*cli)?'),
  node: /(?<=^|[\s"'])(?:node|tsx)(?=(?: (?!node |tsx )\S+)* --test(?:[\s"']|$))/,
};

/** Where a package keeps its tests if `test` is missing, or calls no tool. */
const SCRIPTS = ['test', 'test:unit', 'unit', 'test:run', 'test:node'];
const PIPED = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\([^)]*\)|\\.|[^"'\\|])+/g;

export interface ScriptCall {
  /** What has to run first, with the operator that follows it. */
  before: string;
  /** The simple command that starts the tool. */
  step: string;
  /** The steps that come earlier, in the user's command and in the scripts. */
  earlier: Step[];
  /** Those of them that `before` runs. */
  kept: Step[];
  /** Further calls of any test tool, which cih does not make. */
  others: string[];
  isFirst: boolean;
}

function callIn(step: Step, tool: JsTool): string | undefined {
  if (isCheck(step)) return undefined;
  const commands = step.text.match(PIPED) ?? [];
  return commands.find((command) => PROGRAMS[tool].test(command))?.trim();
}

/**
 * How the package calls the tool, or null if its command or test script does not. The steps that
 * the user's command takes before it are kept; a script's, such as a linter, are not.
 */
export function findCall(
  tool: JsTool,
  { scripts }: Manifest,
  { test_command }: Pick<SuiteSettings, 'test_command'>,
): ScriptCall | null {
  const isTest = (step: Step): boolean => JS_TOOLS.some((each) => callIn(step, each));
  for (const command of test_command ? [test_command] : SCRIPTS.map((name) => `npm run ${name}`)) {
    const steps = stepsOf(command, scripts, isTest);
    const tests = steps.filter((step) => isTest(step) && (test_command || !fansOut(step)));
    if (tests.length === 0) continue;

    const found = tests.find((step) => callIn(step, tool));
    if (!found) return null;
    const earlier = steps.slice(0, steps.indexOf(found));
    const settings = earlier.filter(
      ({ text, via }, at) =>
        via.length > 0 &&
        (/^export /.test(text) || (/^cd /.test(text) && at === earlier.length - 1)),
    );
    const own = command.slice(0, found.index).trimEnd();
    return {
      before: (own && `${own} `) + settings.map(({ text }) => `${text} && `).join(''),
      step: callIn(found, tool) ?? '',
      earlier,
      kept: earlier.filter(({ index }) => index < found.index),
      isFirst: found === tests[0],
      others: tests.filter((step) => step !== found).map(({ text }) => text),
    };
  }
  return null;
}

/** A command, split at the word that starts the tool. */
export interface Call {
  head: string;
  program: string;
  args: string;
}

const VALUE = `(?:"[^"]*"|'[^']*'|\\$\\([^)]*\\)|\\S)+`;
const JEST_LIKE = [
  `(?:--bail|-b)(?:[= ]\\d+|=\\S+)?`,
  `--reporters?[= ]${VALUE}`,
  `--(?:no-)?(?:coverage|collectCoverage)(?:\\.enabled)?(?:=\\S+| true| false)?`,
  `--(?:no-)?(?:watch|watchAll|run|ui|ci|forceExit|allowOnly|passWithNoTests|watchman)(?:=\\S+)?`,
  `--(?:update|updateSnapshot|onlyChanged|onlyFailures|lastCommit)|-[uo]`,
  `--changed(?:Since)?(?:[= ](?!-)${VALUE})?`,
];

/** Flags that cih sets itself, or that would stop early, pick tests or rewrite snapshots. */
const OVERRIDDEN: Record<JsTool, string[]> = {
  vitest: JEST_LIKE,
  jest: JEST_LIKE,
  mocha: ['--(?:watch|parallel|exit|bail)|-[wb]', `(?:--reporter|-R)[= ]${VALUE}`],
  ava: ['--(?:watch|fail-fast|update-snapshots)|-[wu]'],
  node: [
    '--(?:watch|experimental-test-coverage|test-update-snapshots)',
    `--(?:experimental-)?test-(?:reporter|reporter-destination|isolation|coverage-\\w+)[= ]${VALUE}`,
  ],
};

/** nyc stays, since it may load a compiler, but measures nothing. */
function withoutCoverage(head: string): string {
  return head
    .replace(/(?:npx )?\b(?:c8|istanbul cover) .*?(?=\b(?:node|cross-env|env|glob) |$)/, '')
    .replace(/\bnyc /, '$&--silent --instrument=false ');
}

export function splitCall(step: string, tool: JsTool): Call {
  const match = PROGRAMS[tool].exec(step);
  const [word, index] = [match?.[0] ?? '', match?.index ?? 0];
  const args = step
    .slice(index + word.length)
    .replace(/^ (?:watch|dev)(?= |$)/, '')
    .replace(new RegExp(` (?:${OVERRIDDEN[tool].join('|')})(?= |$)`, 'g'), '');
  // The tool is on PATH, and the package manager may not be.
  const head = step
    .slice(0, index)
    .replace(/\b(?:npx(?: --no-install)?|pnpm(?: exec)?|yarn(?: run| exec)?) $/, '');
  return { head: withoutCoverage(head), program: word, args };
}

export function joined({ head, program, args }: Call): string {
  return head + program + args;
}

/** Leaves the flags, of which those that `takesValue` matches keep the next word. */
export function withoutPaths(args: string, takesValue: RegExp): string {
  const words = args.match(new RegExp(VALUE, 'g')) ?? [];
  const kept = words.filter((word, at) => /^-/.test(word) || takesValue.test(words[at - 1] ?? ''));
  return kept.map((word) => ` ${word}`).join('');
}
