import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  addedIn,
  type Declarations,
  type Dependency,
  droppedIn,
  type Installation,
} from '../../../../../rules/gate/dependencies.js';
import { sha256 } from '../../../../../system/sha256.js';
import type { ProcessResult } from '../../../../process/run.js';
import { launch, outputTail } from '../../../launch.js';
import type { Installer, TestCheckout } from '../../runner.js';
import { type Interpreter, SUPPORT } from '../interpreter.js';
import { isManifest, readManifest, readSetupLists, withDependencies } from './manifests.js';
import { isOffline, type PipStep, planInstall, readFailure } from './plan.js';
import { normalized } from './requirement.js';

type Failure = Exclude<Installation, { kind: 'installed' }>;

const SETUP_SECONDS = 60;
/** The user's own settings for these would send packages out of the new environment. */
const DESTINATION = { PIP_USER: '0', PIP_TARGET: '', PIP_PREFIX: '', PIP_ROOT: '' };

const script = (name: string): string => join(SUPPORT, 'cih_gate', 'scripts', name);
const lastLine = ({ stdout }: ProcessResult): string => stdout.trim().split('\n').at(-1) ?? '';

async function readDeclared(
  python: Interpreter,
  file: string,
  text: string,
  checkout: TestCheckout,
): Promise<Dependency[]> {
  if (file !== 'setup.py') return readManifest(file, text);
  const lists = join(checkout.scratch, 'lists');
  const argv = [python.executable, '-B', script('setup_lists.py'), lists];
  const ran = await launch(checkout, { argv, timeoutSeconds: SETUP_SECONDS });
  const found = ran.exitCode === 0 && (await readFile(lists, 'utf8').catch(() => null));
  if (found) return readSetupLists(file, JSON.parse(found));

  // The hash makes an edit to such a file count as a change.
  const why = ran.stderr.trim().split('\n').at(-1) || 'it does not call setup()';
  const cause = `version ${sha256(text).slice(0, 7)} of the file, as it does not run here: ${why}`;
  return [{ file, group: '', name: '', kind: 'unsupported', text: cause }];
}

/** Pip, in the virtual environment at `folder`. */
function pipIn(folder: string, checkout: TestCheckout) {
  const file = async (name: string, lines: string[]): Promise<string> => {
    const absolute = lines.map((line) =>
      line.replace(
        /^(-[rc]) (?!\/)([^:]+)$/,
        (_, option, path) => `${option} ${JSON.stringify(join(checkout.cwd, path))}`,
      ),
    );
    await writeFile(join(checkout.scratch, name), `${absolute.join('\n')}\n`);
    return join(checkout.scratch, name);
  };
  return async (command: string[], lines: string[], constraints: string[] = []) => {
    const argv = [
      ...[join(folder, 'bin', 'python'), '-B', '-I', '-m', 'pip', ...command],
      ...['--no-input', '--disable-pip-version-check', '--retries', '1'],
      ...['-r', await file('requirements.txt', lines), '-c', await file('pins.txt', constraints)],
    ];
    const timeoutSeconds = checkout.project.settings.test_timeout;
    return launch(checkout, { argv, env: DESTINATION, timeoutSeconds, writable: [folder] });
  };
}

/** Returns what pip printed, or why it failed. */
async function runStep(
  { options, ...step }: PipStep,
  folder: string,
  checkout: TestCheckout,
): Promise<string | Failure> {
  const pip = pipIn(folder, checkout);
  const download = ['download', '--no-deps', '--dest', join(checkout.scratch, 'downloads')];
  const commands: [string[], string[], string[]][] = [
    [download, step.hashed, []],
    [['install', '--upgrade'], step.upgrades, step.constraints],
    [['install'], step.requirements, step.constraints],
  ];

  let printed = '';
  for (const [command, lines, constraints] of commands) {
    if (lines.length === 0) continue;
    const ran = await pip(command, [...options, ...lines], constraints);
    printed += ran.stdout;
    // With no network, an upgrade quietly keeps the old version.
    if (ran.exitCode === 0 && !(lines === step.upgrades && isOffline(ran.stderr))) continue;

    const output =
      ran.ending === 'timeout' ? 'pip did not end within test_timeout.' : outputTail(ran);
    const cause = output
      .replaceAll(`${checkout.scratch}/`, '')
      .replace(/^Requirement already satisfied.*\n?/gm, '');
    const fault = readFailure(ran.stdout + ran.stderr);
    if (fault === 'machine') return { kind: 'unavailable', cause };
    if (fault === 'requirement' || (await pip(download, step.control)).exitCode === 0)
      return { kind: 'unsatisfiable', cause };
    const control = `pip cannot fetch ${step.control.at(-1)} either, which base uses.`;
    return { kind: 'unavailable', cause: `${control}\n${cause}` };
  }
  return printed;
}

/** Makes an environment that sees the user's packages, and installs in it what they do not satisfy. */
async function install(
  python: Interpreter,
  declared: Declarations,
  folder: string,
  checkout: TestCheckout,
): Promise<Installation> {
  const run = (executable: string, command: string, input: unknown): Promise<ProcessResult> =>
    launch(checkout, {
      argv: [executable, '-B', script('overlay.py'), command, folder],
      input: JSON.stringify(input),
      cwd: checkout.scratch,
      env: { PYTHONPATH: '' },
      timeoutSeconds: checkout.project.settings.test_timeout,
      tailBytes: 1_000_000,
      writable: [folder],
    });
  const unavailable = (ran: ProcessResult): Failure => ({
    kind: 'unavailable',
    cause: outputTail(ran),
  });

  const users = new Set(
    python.installed.map((name) => normalized(name.split(/-|\.egg-info/)[0] ?? '')),
  );
  const steps = planInstall(declared, users);
  const created = await run(python.executable, 'create', { needsPip: steps.length > 0 });
  if (created.exitCode !== 0) return unavailable(created);

  let printed = '';
  for (const step of steps) {
    const result = await runStep(step, folder, checkout);
    if (typeof result !== 'string') return result;
    printed += result;
  }

  const kept = declared.after.filter(({ kind }) => kind !== 'pin').map(({ name }) => name);
  const finished = await run(join(folder, 'bin', 'python'), 'finish', {
    dropped: droppedIn(declared),
    kept,
  });
  if (finished.exitCode !== 0) return unavailable(finished);
  const found: { added: Record<string, string>; hidden: string[]; needed: Record<string, string> } =
    JSON.parse(lastLine(finished));

  const whyUnchecked = ({ name, text, kind }: Dependency): string | null => {
    const marker = text.split(';')[1]?.replace(/ --hash.*|[^\w<>=!.]/g, '');
    const ignored = [...printed.matchAll(/^Ignoring (\S+): markers (.*) don't match/gm)];
    if (
      ignored.some(
        ([, one = '', of = '']) =>
          normalized(one) === name && of.replace(/[^\w<>=!.]/g, '') === marker,
      )
    )
      return ', as it is for another platform or Python';
    return kind === 'pin' && !users.has(name) && !found.added[name]
      ? ', as nothing here uses it'
      : null;
  };
  const unchecked = addedIn(declared).flatMap((entry) => {
    const why = whyUnchecked(entry);
    return why === null ? [] : { name: entry.name, why: `${entry.text}${why}` };
  });
  for (const [name, by] of Object.entries(found.needed)) {
    unchecked.push({ name, why: `the removal of ${name}, as ${by} needs it too` });
  }
  const added = Object.entries(found.added).map(([name, version]) => `${name} ${version}`);
  return { kind: 'installed', added, hidden: found.hidden, unchecked };
}

export function pipInstaller(python: Interpreter): Installer {
  return {
    isManifest,
    withDependencies,
    read: (file, text, checkout) => readDeclared(python, file, text, checkout),
    install: (declared, folder, checkout) => install(python, declared, folder, checkout),
  };
}
