import { join, posix } from 'node:path';
import { isUnder } from '../../../../rules/gate/outcomes.js';
import { readOrEmpty } from '../../../../system/files.js';
import { shell } from '../../../process/run.js';
import { CannotRun } from '../../cannot-run.js';
import { launch, outputTail } from '../../launch.js';
import { isPlainCall, notAPlainCall } from '../native.js';
import type { Conventions, PackageView, Runner, TestCheckout } from '../runner.js';
import { listOf, valueAt } from '../toml.js';
import { buildVariables } from './build-folder.js';
import { parseCargoCommand } from './command.js';
import { cargoInstaller } from './installer.js';
import { tomlOrNull } from './manifests.js';
import { cargoToolchain } from './suite.js';

const conventions: Conventions = {
  // Each run reports the files that are compiled for tests alone.
  tests: [],
  testFolders: ['testdata', 'snapshots', 'proptest-regressions'],
  settings: ['**/Cargo.{toml,lock}', '**/.cargo/config{,.toml}', '**/rust-toolchain{,.toml}'],
  code: ['**/*.rs'],
  framework: /\bcfg!\(test\)|\bnot\(test\)/,
  assertion: /\bassert\w*!/,
  isolatesFiles: false,
};

/** Whether a workspace above it, and within the target, runs its tests. */
async function isMember({ read, folder = '' }: PackageView): Promise<boolean> {
  const names = folder.split('/').filter(Boolean);
  for (let up = 0; up <= names.length; up++) {
    const manifest = tomlOrNull((await read(`${'../'.repeat(up)}Cargo.toml`)) ?? '');
    if (!manifest?.workspace) continue;
    const path = names.slice(names.length - up).join('/');
    const excludes = (entry: unknown): boolean =>
      isUnder(path, posix.join(`${entry}`, '.').replace(/\/$/, ''));
    return up > 0 && !listOf(valueAt(manifest, 'workspace.exclude')).some(excludes);
  }
  return false;
}

/** A workspace that names its default members may have others that do not build here. */
function defaultCommand({ cwd }: TestCheckout): string {
  const manifest = tomlOrNull(readOrEmpty(join(cwd, 'Cargo.toml')));
  const isWhole = manifest?.workspace && !valueAt(manifest, 'workspace.default-members');
  return isWhole ? 'cargo test --workspace' : 'cargo test';
}

export const cargo: Runner = {
  name: 'cargo',
  language: 'Rust',
  conventions,

  async detects(view) {
    const { test_command } = view.settings;
    if (test_command === null) return view.files.includes('Cargo.toml') && !(await isMember(view));
    return isPlainCall(test_command, parseCargoCommand);
  },

  async locate(checkout) {
    const { test_command, test_timeout } = checkout.project.settings;
    const text = test_command ?? defaultCommand(checkout);
    const command = parseCargoCommand(text);
    if (!command) throw notAPlainCall('cargo test');

    const found = await launch(checkout, {
      argv: shell(`${command.cargo} --version`),
      timeoutSeconds: test_timeout,
    });
    if (found.exitCode !== 0) {
      throw new CannotRun(
        `cargo could not be started; install Rust 1.74 or later, or the toolchain that the project names\n${outputTail(found)}`,
      );
    }
    const inherited = Object.entries(process.env).filter(([name]) =>
      /^(RUST(C|DOC)?(FLAGS)?|CARGO_(BUILD|PROFILE)_.*)$/.test(name),
    );
    return cargoToolchain(command, {
      command: text,
      fingerprint: JSON.stringify([found.stdout, inherited.sort()]),
      env: buildVariables(checkout),
      installer: cargoInstaller(command),
    });
  },
};
