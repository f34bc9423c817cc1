import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Installation } from '../../../../../rules/gate/dependencies.js';
import { launch, outputTail } from '../../../launch.js';
import type { TestCheckout } from '../../runner.js';
import { isOffline, type PipStep, readFailure } from './plan.js';

export type Failure = Exclude<Installation, { kind: 'installed' }>;

/** The user's own settings for these would send packages out of the new environment. */
const DESTINATION = { PIP_USER: '0', PIP_TARGET: '', PIP_PREFIX: '', PIP_ROOT: '' };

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
export async function runStep(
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
    if (fault === 'requirement') return { kind: 'unsatisfiable', cause };
    for (const control of step.controls) {
      if ((await pip(download, control)).exitCode === 0) return { kind: 'unsatisfiable', cause };
    }
    const control = `pip cannot fetch ${step.controls[0]?.at(-1)} either, which base uses.`;
    return { kind: 'unavailable', cause: `${control}\n${cause}` };
  }
  return printed;
}
