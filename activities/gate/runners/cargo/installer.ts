// Cargo fetches what a commit asks for by itself. This only learns early whether it can, and what it gets.
import {
  addedIn,
  type Declarations,
  type Installation,
} from '../../../../rules/gate/dependencies.js';
import { matcher } from '../../../../rules/gate/paths.js';
import { shell } from '../../../process/run.js';
import { launch, outputTail } from '../../launch.js';
import type { Installer, TestCheckout } from '../runner.js';
import { buildVariables, withBuildFolder } from './build-folder.js';
import type { CargoCommand } from './command.js';
import { readManifest, withDependencies } from './manifests.js';
import { readWorkspace } from './workspace.js';

const UNSATISFIABLE = /failed to select a version|no matching package|cyclic package/;
const RESOLVES =
  /^(-F|--(features|all-features|no-default-features|manifest-path|offline|target))\b/;

async function install(
  command: CargoCommand,
  declared: Declarations,
  checkout: TestCheckout,
): Promise<Installation> {
  const workspace = await readWorkspace(command, checkout);
  if ('cause' in workspace) return { kind: 'unsatisfiable', cause: workspace.cause };

  const flags = [...command.packages, ...command.flags.filter((flag) => RESOLVES.test(flag))];
  const built = new Map<string, Set<string>>();
  const ran = await withBuildFolder(checkout, workspace, () =>
    launch(checkout, {
      argv: shell([command.cargo, 'tree --prefix=none --color=never', ...flags].join(' ')),
      env: buildVariables(checkout),
      timeoutSeconds: checkout.project.settings.test_timeout,
      onLine(line) {
        const [, name = '', version] = /^(\S+) v(\S+)/.exec(line) ?? [];
        if (version) built.set(name, new Set(built.get(name)).add(`${name} ${version}`));
      },
    }),
  );
  if (ran.exitCode !== 0) {
    const isImpossible = UNSATISFIABLE.test(ran.stderr) && !/offline mode/.test(ran.stderr);
    return { kind: isImpossible ? 'unsatisfiable' : 'unavailable', cause: outputTail(ran) };
  }

  const asked = addedIn(declared).filter(({ name }) => name);
  const unchecked = asked
    .filter(({ name }) => !built.has(name))
    .map(({ name, text }) => ({ name, why: `${text}, as it is for another platform or feature` }));
  const added = new Set(asked.flatMap(({ name }) => [...(built.get(name) ?? [])]));
  return { kind: 'installed', added: [...added], hidden: [], unchecked };
}

export function cargoInstaller(command: CargoCommand): Installer {
  const isNamed = matcher(['**/Cargo.{toml,lock}', '{..,../..}/Cargo.{toml,lock}']);
  const isSample = matcher(['**/{tests,testdata,fixtures,vendor}/*/**']);
  return {
    isManifest: (file) => isNamed(file) && !isSample(file),
    withDependencies,
    read: async (file, text) => readManifest(file, text),
    install: (declared, _folder, checkout) => install(command, declared, checkout),
  };
}
