import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type TSchema, Type } from '@sinclair/typebox';
import type { Command } from 'commander';
import { ensureClone, inspectTarget } from '../activities/git/index.js';
import { type Survey, survey } from '../activities/init/survey.js';
import type { Scope } from '../activities/process/scope.js';
import { sandboxWarnings } from '../activities/sandbox/available.js';
import { assertNoSecrets } from '../activities/sandbox/config-secrets.js';
import { currentRepo } from '../client/runs.js';
import { checkoutOf, readUserConfig, userConfigPath } from '../config/config-file.js';
import { inheritedFrom, type Settings, sayFilesRead, valuesOf } from '../config/layers.js';
import { whyNotInRepo } from '../config/repo-keys.js';
import { REPO_CONFIG } from '../rules/gate/paths.js';
import { listSome, shellWord } from '../rules/text.js';
import { flagFor } from '../schemas/coerce.js';
import { Refusal } from '../schemas/errors.js';
import { OptionalText } from '../schemas/parts.js';
import { SuiteSettings } from '../schemas/suite.js';
import { entryAt, writeAtomically } from '../system/files.js';
import { printJsonOrText, say } from '../system/terminal.js';
import { fileText, NIGHTLY_SETTINGS } from './init/file-text.js';
import { addSchemaOptions, givenFlags, valuesFrom } from './input/options.js';
import { atTerminal, PromptAborted } from './interview/terminal-prompt.js';
import { INTERRUPTED } from './running/interrupt.js';
import { inScratchState } from './running/scratch-state.js';

const Options = Type.Object({
  target_repo: OptionalText('the repo or package; the current repo if not given'),
  ...SuiteSettings.properties,
  force: Type.Boolean({ default: false, description: `replace an existing ${REPO_CONFIG}` }),
  json: Type.Boolean({ default: false, description: 'print the result as JSON' }),
});

const EXAMPLES = `
Examples:
  cih init
  cih init --yes --target-repo packages/api --setup-command 'npm ci'`;

/** The suite's settings that belong in the repo's file: found or given as flags, and allowed there. */
function settingsToWrite(found: Settings, fromUserFile: Settings, folder: string): Settings {
  const kept = Object.entries<TSchema>(SuiteSettings.properties).flatMap(([key, schema]) => {
    const value = found[key];
    if (key in fromUserFile || isDeepStrictEqual(value, schema.default)) return [];
    const why = whyNotInRepo(key, value, checkoutOf(folder));
    if (why)
      say(`${key} is not written: ${why}; give ${flagFor(key)}, or put it in ${userConfigPath()}.`);
    return why ? [] : [[key, value]];
  });
  return Object.fromEntries(kept);
}

function sayFindings({ settings, left_out, not_covered, warnings }: Survey): void {
  for (const { command, cause, output } of left_out) {
    const lines = output.split('\n').filter((line) => line.trim() !== '');
    say([`Left out ${command}: ${cause}.`, ...lines.slice(-4)].join('\n    '));
  }
  if (!settings.check_command)
    say('No lint or type check will run; give one with --check-command.');
  if (not_covered.length > 0) say(`Not covered: ${listSome(not_covered)}.`);
  for (const warning of warnings) say(warning);
}

async function confirmWrite(path: string, text: string, { signal }: Scope): Promise<void> {
  const person = atTerminal();
  signal.addEventListener('abort', () => person.close());
  try {
    person.tell(`\n${text.trimEnd()}`);
    const answer = await person.ask(`Write this to ${path}? [Y/n]`);
    if (!/^(y|yes|)$/i.test(answer.trim())) throw new Refusal('nothing was written');
  } finally {
    person.close();
  }
}

async function init(command: Command, stateDir: string, scope: Scope): Promise<void> {
  const { target_repo, force, json } = valuesFrom(command, Options);
  const { target, head, dirty } = await inspectTarget(target_repo ?? currentRepo());
  const folder = join(target.root, target.subfolder);
  const path = join(folder, REPO_CONFIG);
  const assertFree = async (): Promise<void> => {
    if (force || !(await entryAt(path))) return;
    throw new Refusal(`${path} exists; check it with cih doctor, or replace it with --force`);
  };
  await assertFree();

  const flags = givenFlags(command, SuiteSettings);
  const inherited = inheritedFrom([await readUserConfig()], flags, SuiteSettings);
  const settings = valuesFrom(command, SuiteSettings, valuesOf(inherited));
  assertNoSecrets(settings);
  sayFilesRead(inherited, say);
  for (const warning of await sandboxWarnings(settings.sandbox)) say(warning);
  say(
    `Working on a copy of the last commit of ${folder}${dirty ? ', without uncommitted work' : ''}.`,
  );

  const project = { stateDir, target, settings };
  await ensureClone(project, [head], scope);
  const found = await survey({ project, commit: head, scope, say });
  sayFindings(found);
  const suiteSettings = settingsToWrite(found.settings, valuesOf(inherited), folder);
  const text = fileText(suiteSettings, found);

  const { yes, nonInteractive } = command.opts();
  const asks = !yes && !nonInteractive && process.stdin.isTTY && process.stderr.isTTY;
  if (asks) await confirmWrite(path, text, scope);
  await assertFree();
  await writeAtomically(path, text);

  const where = folder === currentRepo() ? '' : ` --target-repo ${shellWord(folder)}`;
  const lines = [
    ...(asks ? [] : [`\n${text}`]),
    `Wrote ${path}. Commit it, so that cih verify reads it too.`,
    `Check your agent with: cih doctor${where}`,
    `Then start with: cih run${where}`,
  ];
  const result = { path, ...found, settings: { ...NIGHTLY_SETTINGS, ...suiteSettings } };
  printJsonOrText(json, result, lines.join('\n'));
}

export function register(command: Command): void {
  command.description(
    `Find the repo's suite, set-up and checks, try them on a copy, and write ${REPO_CONFIG}.`,
  );
  addSchemaOptions(command, Options)
    .option('-y, --yes', 'ask no questions')
    .option('--non-interactive', 'the same as --yes')
    .addHelpText('after', EXAMPLES)
    .action(() =>
      inScratchState('init', (stateDir, scope) => init(command, stateDir, scope)).catch((error) => {
        if (!(error instanceof PromptAborted)) throw error;
        say('\nNothing was written.');
        process.exitCode = INTERRUPTED;
      }),
    );
}
