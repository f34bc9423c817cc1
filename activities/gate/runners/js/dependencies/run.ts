import { existsSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import {
  addedIn,
  type Declarations,
  type Dependency,
  differences,
  type Installation,
} from '../../../../../rules/gate/dependencies.js';
import { readOrEmpty } from '../../../../../system/files.js';
import { type ProcessResult, shell } from '../../../../process/run.js';
import { launch, outputTail } from '../../../launch.js';
import type { TestCheckout } from '../../runner.js';
import { type Manager, readFailure, unlockedIn } from './managers.js';
import { dataIn } from './workspace.js';

export type Failure = Exclude<Installation, { kind: 'installed' }>;

const ENVIRONMENT = {
  CI: 'true',
  NO_COLOR: '1',
  COREPACK_ENABLE_AUTO_PIN: '0',
  COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
  npm_config_update_notifier: 'false',
  // By default, a registry that is down takes over a minute to give up on.
  npm_config_fetch_retries: '1',
  npm_config_fetch_retry_mintimeout: '1000',
};

const isFromRegistry = ({ name, group, text }: Dependency): boolean =>
  name !== '' && /ependencies$|catalog$/.test(group) && !/:| @ /.test(text);

/**
 * What to ask the registry for after it had no such package or version: what base uses of the package
 * that the output names, else anything that base uses. Null if the change did not ask for that package.
 */
export function controlsFor(declared: Declarations, output: string): string[] | null {
  const words = output.replace(/%2f/gi, '/');
  const isNamed = ({ name }: Dependency): boolean =>
    name !== '' && new RegExp(`[\\s"'/]${name.replaceAll('.', '\\.')}[\\s"'@/:]`).test(words);
  const added = addedIn(declared);
  const missing = added.filter(isNamed).map(({ name }) => name);
  const old = declared.before.filter(isFromRegistry);
  if (missing.length === 0 && (old.some(isNamed) || added.length === 0)) return null;

  const replaced = old.filter(({ name }) => missing.includes(name));
  return (replaced.length > 0 ? replaced : old.slice(0, 3)).map(({ text }) =>
    text.replace(' ', '@'),
  );
}

/** Corepack comes with Node, and fetches the version that a project names. */
async function programFor({ program }: Manager, root: string): Promise<string> {
  const { packageManager } = dataIn(root);
  const isOwnYarn = /^yarn@(?!1\.)/.test(String(packageManager));
  const needsCorepack = packageManager && (isOwnYarn || !(await which(program, { nothrow: true })));
  const hasCorepack = needsCorepack && (await which('corepack', { nothrow: true }));
  return hasCorepack ? `corepack ${program}` : program;
}

/** Installs at `root`, which lies in `folder`. Null if that worked. */
export async function runManager(
  manager: Manager,
  declared: Declarations,
  { folder, root }: { folder: string; root: string },
  checkout: TestCheckout,
): Promise<Failure | null> {
  const timeoutSeconds = checkout.project.settings.test_timeout;
  const run = (argv: string[]): Promise<ProcessResult> =>
    launch(checkout, { argv, cwd: root, env: ENVIRONMENT, timeoutSeconds, writable: [folder] });
  const lock = manager.locks.find((name) => existsSync(join(root, name)));
  const stale = (output: string): Failure => ({
    kind: 'unsatisfiable',
    cause: `${lock} does not match package.json. Run "${manager.program} install", and commit it.\n${output}`,
  });

  async function blame(ran: ProcessResult): Promise<Failure> {
    if (ran.ending === 'timeout')
      return { kind: 'unavailable', cause: `${manager.program} did not end within test_timeout.` };
    const output = `${ran.stdout}\n${ran.stderr}`;
    const stderr = ran.stderr.replace(/^npm \S+ (Clean install a project|A complete log).*/ms, '');
    const cause = outputTail({ ...ran, stderr }).replaceAll(`${folder}/`, '');
    const changesSettings = differences(declared).some(({ name }) => name === '');
    const fault = readFailure(output, changesSettings);
    if (fault === 'lock') return stale(cause);
    if (fault === 'manifest') return { kind: 'unsatisfiable', cause };

    const controls = fault === 'not found' && controlsFor(declared, output);
    if (!controls) return { kind: 'unavailable', cause };
    if (controls.length === 0) return { kind: 'unsatisfiable', cause };
    for (const control of controls) {
      // Without --force, npm does not start in a project whose devEngines name another manager.
      const asked = await run(['npm', 'view', '--force', '--', control, 'name']);
      if (asked.exitCode === 0 && asked.stdout.trim()) return { kind: 'unsatisfiable', cause };
    }
    const control = `The registry does not give ${controls[0]} either, which base uses.`;
    return { kind: 'unavailable', cause: `${control}\n${cause}` };
  }

  const yarnLock = (): string => (lock === 'yarn.lock' ? readOrEmpty(join(root, lock)) : '');
  const locked = yarnLock();
  const program = await programFor(manager, root);
  for (const call of manager.calls(lock !== undefined)) {
    const ran = await run(shell(`${program} ${call}`));
    if (ran.exitCode !== 0) return blame(ran);
  }
  const unlocked = unlockedIn(locked, yarnLock());
  return unlocked.length > 0 ? stale(`It lacks ${unlocked.slice(0, 10).join(', ')}.`) : null;
}
