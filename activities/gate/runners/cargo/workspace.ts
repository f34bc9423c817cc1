import { dirname, relative } from 'node:path';
import { matcher } from '../../../../rules/gate/paths.js';
import { jsonOrNull } from '../../../../rules/or-else.js';
import { shell } from '../../../process/run.js';
import { launch, outputTail } from '../../launch.js';
import type { TestCheckout } from '../runner.js';
import { type CargoCommand, valuesOf } from './command.js';
import { type ModuleFile, modulesOf } from './modules.js';

/** As cargo's JSON gives it. */
export interface DescribedTarget {
  kind: string[];
  name: string;
  src_path: string;
  test: boolean;
  doctest: boolean;
}

interface Metadata {
  workspace_root: string;
  workspace_default_members?: string[];
  packages: { id: string; name: string; manifest_path: string; targets: DescribedTarget[] }[];
}

/** What cargo builds and runs as one program. A library's doctests are a target of their own. */
export interface Target {
  package: string;
  kind: 'lib' | 'bin' | 'test' | 'example' | 'bench' | 'doc';
  name: string;
  /** The absolute path of its root. */
  source: string;
  modules: ModuleFile[];
  /** The whole command runs it. */
  isRun: boolean;
}

export interface Workspace {
  root: string;
  /** The absolute path of each package. */
  folders: string[];
  targets: Target[];
}

export function kindOf({ kind: [first = ''] }: DescribedTarget): Target['kind'] {
  return (['bin', 'test', 'example', 'bench'] as const).find((kind) => kind === first) ?? 'lib';
}

export function flagFor({ kind, name }: Target): string {
  return kind === 'lib' || kind === 'doc' ? `--${kind}` : `--${kind}=${name}`;
}

function isChosen(kind: Target['kind'], target: DescribedTarget, flags: string[]): boolean {
  if (flags.length === 0) return kind === 'doc' || target.test;
  const whole = [`--${kind}`, `--${kind}s`, `--${kind}es`, kind !== 'doc' && '--all-targets'];
  return (
    flags.some((flag) => whole.includes(flag)) ||
    (flags.includes('--tests') && kind !== 'doc' && target.test) ||
    matcher(valuesOf(flags, new RegExp(`^--${kind}$`)))(target.name)
  );
}

function chosenPackages(
  { packages, workspace_default_members: defaults }: Metadata,
  flags: string[],
): Metadata['packages'] {
  if (flags.some((flag) => /^--(workspace|all)$/.test(flag)))
    return packages.filter(({ name }) => !matcher(valuesOf(flags, /^--exclude$/))(name));
  const named = valuesOf(flags, /^(-p|--package)$/).map((spec) => spec.replace(/@.*/, ''));
  return packages.filter(({ id, name }) =>
    named.length > 0 ? matcher(named)(name) : (defaults?.includes(id) ?? true),
  );
}

/** The targets of the packages that the command covers, or what cargo said. */
export async function readWorkspace(
  command: CargoCommand,
  checkout: TestCheckout,
): Promise<Workspace | { cause: string }> {
  const manifest = command.flags.filter((flag) => flag.startsWith('--manifest-path'));
  let printed = '';
  const ran = await launch(checkout, {
    argv: shell([command.cargo, 'metadata --no-deps --format-version=1', ...manifest].join(' ')),
    timeoutSeconds: checkout.project.settings.test_timeout,
    onLine(line) {
      printed = line;
    },
  });
  const metadata = ran.exitCode === 0 && jsonOrNull<Metadata>(printed);
  if (!metadata) return { cause: `cargo cannot read the workspace\n${outputTail(ran)}` };

  const targets = chosenPackages(metadata, command.packages).flatMap(({ name, targets }) =>
    targets
      .filter(({ kind }) => kind[0] !== 'custom-build')
      .flatMap((target) => {
        const [own, source] = [kindOf(target), target.src_path];
        const modules = modulesOf(checkout.root, relative(checkout.root, source), own === 'test');
        const kinds = own === 'lib' && target.doctest ? [own, 'doc' as const] : [own];
        return kinds.map((kind) => {
          const isRun = isChosen(kind, target, command.targets);
          return { package: name, kind, name: target.name, source, modules, isRun };
        });
      }),
  );
  const folders = metadata.packages.map(({ manifest_path }) => dirname(manifest_path));
  return { root: metadata.workspace_root, folders, targets };
}
