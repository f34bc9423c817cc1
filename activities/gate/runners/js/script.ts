import { jsonOrNull } from '../../../../rules/or-else.js';
import type { SuiteSettings } from '../../../../schemas/suite.js';

export type JsTool = 'vitest' | 'jest';

interface Manifest {
  version?: string;
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

const STEP = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[<>]&|[^"'\\&;|])+/g;
const SCRIPT_CALL =
  /^(.*?)\b(?:npm|pnpm|yarn)(?: run(?:-script)?)?(?: -s| --silent)? ([\w:.-]+)(?: --(?= |$))?(.*)$/;
const DEEPEST_SCRIPT = 5;

export function manifestFrom(text: string | null): Manifest {
  return jsonOrNull(text ?? '{}') ?? {};
}

function calls(step: string, tool: JsTool): boolean {
  return new RegExp(`(^|[\\s/])${tool}(\\.[cm]?js)?(\\s|$)`).test(step);
}

/**
 * Follows package scripts to the tool's own call, to which cih can add flags. The steps that the
 * user's command takes before it are kept; a script's, such as a linter, are not.
 */
function untilCall(command: string, tool: JsTool, manifest: Manifest, depth = 0): string[] | null {
  for (const { 0: text, index } of command.matchAll(STEP)) {
    const [before, step] = [command.slice(0, index), text.trim()];
    const [, prefix = '', name = '', rest = ''] = SCRIPT_CALL.exec(step) ?? [];
    const script = manifest.scripts?.[name];

    if (typeof script === 'string' && depth < DEEPEST_SCRIPT) {
      const inner = untilCall(script, tool, manifest, depth + 1);
      if (inner) return [before, `${prefix}${inner[1]}${rest}`];
    } else if (calls(step, tool)) {
      return [before, step];
    }
  }
  return null;
}

interface ScriptCall {
  /** What the user's command does first, with the operator that follows it. */
  before: string;
  /** The simple command that starts the tool. */
  step: string;
}

/** How the package calls the tool, or null if its command or test script does not. */
export function findCall(
  tool: JsTool,
  manifest: Manifest,
  { test_command }: Pick<SuiteSettings, 'test_command'>,
): ScriptCall | null {
  const [before = '', step] = untilCall(test_command ?? 'npm test', tool, manifest) ?? [];
  return step === undefined ? null : { before: before && `${before.trimEnd()} `, step };
}

const VALUE = `(?:"[^"]*"|'[^']*'|\\S)+`;
const OVERRIDDEN = [
  `(?:--bail|-b)(?:[= ]\\d+|=\\S+)?`,
  `--reporters?[= ]${VALUE}`,
  `--(?:no-)?(?:coverage|collectCoverage)(?:\\.enabled)?(?:=\\S+| true| false)?`,
  `--(?:no-)?(?:watch|watchAll|run|ui|ci|forceExit|allowOnly|passWithNoTests|watchman)(?:=\\S+)?`,
  `--(?:update|updateSnapshot|onlyChanged|onlyFailures|lastCommit)|-[uo]`,
  `--changed(?:Since)?(?:[= ](?!-)${VALUE})?`,
];

/** Takes out flags that cih sets itself, or that would stop early, pick tests or rewrite snapshots. */
export function withoutOverriddenFlags(step: string, tool: JsTool): string {
  const at = step.search(new RegExp(`(?<=(^|[\\s/])${tool}(\\.[cm]?js)?)(\\s|$)`));
  const flags = step
    .slice(at)
    .replace(/^ (?:watch|dev)(?= |$)/, '')
    .replace(new RegExp(` (?:${OVERRIDDEN.join('|')})(?= |$)`, 'g'), '');
  return step.slice(0, at) + flags;
}
