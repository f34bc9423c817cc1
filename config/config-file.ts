import { existsSync, lstatSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type TSchema, Type } from '@sinclair/typebox';
import { REPO_CONFIG } from '../rules/gate/paths.js';
import { suiteEntries } from '../rules/gate/suites/entries.js';
import { orElse } from '../rules/or-else.js';
import { roleAgents, roleEfforts } from '../rules/role-agents.js';
import { userPrices } from '../rules/token-prices.js';
import { flagFor } from '../schemas/coerce.js';
import { BadInput, messageOf } from '../schemas/errors.js';
import { ImproveConfig } from '../schemas/improve/config.js';
import { Closed } from '../schemas/parts.js';
import { configHome, expandHome, foldersUpFrom, homeFolder, realPath } from '../system/paths.js';
import type { Layer, Settings } from './layers.js';
import { type Checkout, unpricedCapFor, whyNotInRepo } from './repo-keys.js';
import { normalized, PATH_KEYS } from './settings.js';
import { readUserText } from './user-file.js';

/** No key is required and none has a default, so that a file holds only what its author wrote. */
const FileConfig = Closed(
  Object.fromEntries(
    Object.entries<TSchema>(ImproveConfig.properties).map(([key, { default: _, ...schema }]) => [
      key,
      Type.Optional(schema as TSchema),
    ]),
  ),
);

const IN_NO_FILE: Record<string, string> = {
  target_repo: 'give --target-repo',
  state_dir: 'give --state-dir, or set XDG_STATE_HOME to move all runs',
};

/** These lists have a syntax of their own. Each throws for a bad entry. */
const LIST_PARSERS: Record<string, (entries: string[]) => unknown> = {
  role_agents: (role_agents) => roleAgents({ role_agents }),
  role_efforts: (role_efforts) => roleEfforts({ role_efforts }),
  model_prices: userPrices,
  suites: suiteEntries,
  skip_suites: suiteEntries,
};

function whyInvalid(key: string, settings: Settings): string | null {
  if (key in IN_NO_FILE) return `${key} is refused in a config file; ${IN_NO_FILE[key]}`;
  if (key === 'iterations' && settings[key] !== null && settings.mode === 'until-converged') {
    return 'mode until-converged takes no iterations; cap it with max_iterations';
  }
  try {
    LIST_PARSERS[key]?.(settings[key] as string[]);
    if (key === 'acp_command') normalized(settings);
    return null;
  } catch (error) {
    return `${key}: ${messageOf(error)}`;
  }
}

async function parse(
  source: string,
  text: string,
  whyRefused?: (key: string, value: unknown) => string | null,
): Promise<Settings> {
  // The YAML parser is slow to load, and most commands find no file.
  const { checkYaml, invalidFile } = await import('./user-yaml.js');
  const checked = checkYaml(text, FileConfig);
  if (!checked.valid) throw invalidFile(source, checked.problems);

  const problems = Object.entries(checked.value).flatMap(([key, value]) => {
    const message = whyInvalid(key, checked.value) ?? whyRefused?.(key, value);
    return message ? [{ line: checked.lineOf([key]), message }] : [];
  });
  if (problems.length > 0) throw invalidFile(source, problems);
  return checked.value;
}

export function userConfigPath(): string {
  return join(configHome(), 'cih', 'config.yaml');
}

/** The user's own file, which is trusted. Its paths are relative to its folder. */
export async function readUserConfig(): Promise<Layer | null> {
  const source = userConfigPath();
  if (!existsSync(source)) return null;
  const settings = await parse(source, await readUserText(source));
  for (const key of PATH_KEYS) {
    const path = settings[key];
    if (typeof path !== 'string') continue;
    settings[key] = resolve(dirname(source), expandHome(path, homeFolder()));
  }
  return { source, settings: normalized(settings) };
}

export function checkoutOf(target: string): Checkout {
  const folder = realPath(target);
  const root = foldersUpFrom(folder).find((each) => existsSync(join(each, '.git')));
  return { folder, root: root ?? folder };
}

/** The package's `cih.yaml`, or else the nearest one above it in the checkout. */
export function repoConfigPath(target: string): string | null {
  const { folder, root } = checkoutOf(target);
  const paths = foldersUpFrom(folder, root).map((each) => join(each, REPO_CONFIG));
  return paths.find((path) => orElse(() => Boolean(lstatSync(path)), false)) ?? null;
}

export function linkRefused(source: string): BadInput {
  return new BadInput(
    `${source} is a link, and an agent could edit what it points at; replace it with a file`,
  );
}

/** A repo's file, which is untrusted. */
export async function parseRepoConfig(
  source: string,
  text: string,
  target: string,
): Promise<Layer> {
  const checkout = checkoutOf(target);
  const settings = await parse(source, text, (key, value) => {
    const why = whyNotInRepo(key, value, checkout);
    const wayOut = `give ${flagFor(key)}, or put it in ${userConfigPath()}`;
    return why && `${key} is refused in a repo's file: ${why}; ${wayOut}`;
  });
  return { source, settings };
}

/** The files that apply to a new run on this target, the weakest first. */
export async function readConfigFiles(target: string): Promise<Layer[]> {
  const user = [await readUserConfig()].filter((file) => file !== null);
  const source = repoConfigPath(target);
  const misnamed = join(realPath(target), 'cih.yml');
  if (source === null && existsSync(misnamed)) {
    throw new BadInput(`${misnamed} is not read; rename it to ${REPO_CONFIG}`);
  }
  if (source === null) return user;
  if (lstatSync(source).isSymbolicLink()) throw linkRefused(source);
  const repo = await parseRepoConfig(source, await readUserText(source), target);
  return [...unpricedCapFor(repo), ...user, repo];
}
