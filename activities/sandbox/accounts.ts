import { statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { orElse } from '../../rules/or-else.js';
import { homeFolder, isWithin, pathList, realPath } from '../../system/paths.js';
import type { Environment } from '../process/environment.js';
import { usersCargoHome } from './cargo-home.js';
import { type Cloud, environmentsOfClis } from './paying-clouds.js';

export type AccountName = Cloud | 'kubernetes' | 'pypi' | 'cargo';

/** Where a user keeps the credentials for a cloud, a cluster or a registry. */
interface Account {
  inHome: string;
  /** Further places, for one whose folder also holds what programs need. */
  files?(env: Environment): string[];
  /** The variables that name other places for them. */
  movedBy: string[];
  /** The variables that are model keys, if the account pays for the model. */
  keys?: RegExp;
}

const ACCOUNTS: Record<AccountName, Account> = {
  aws: {
    inHome: '.aws',
    movedBy: ['AWS_SHARED_CREDENTIALS_FILE', 'AWS_CONFIG_FILE', 'AWS_WEB_IDENTITY_TOKEN_FILE'],
    keys: /^AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN)$/,
  },
  google: {
    inHome: '.config/gcloud',
    movedBy: ['CLOUDSDK_CONFIG', 'GOOGLE_APPLICATION_CREDENTIALS'],
    keys: /^GOOGLE_APPLICATION_CREDENTIALS$/,
  },
  azure: {
    inHome: '.azure',
    movedBy: ['AZURE_CONFIG_DIR', 'AZURE_CLIENT_CERTIFICATE_PATH', 'AZURE_FEDERATED_TOKEN_FILE'],
    keys: /^AZURE_(CLIENT_SECRET|CLIENT_CERTIFICATE_PASSWORD|PASSWORD)$/,
  },
  kubernetes: { inHome: '.kube', movedBy: ['KUBECONFIG'] },
  pypi: { inHome: '.pypirc', movedBy: [] },
  cargo: {
    inHome: '.cargo/credentials.toml',
    movedBy: [],
    files: (env) =>
      ['credentials.toml', 'credentials'].map((name) => join(usersCargoHome(env), name)),
  },
};

export function isKeyOf(account: AccountName, variable: string): boolean {
  return ACCOUNTS[account].keys?.test(variable) ?? false;
}

/** Such a variable may also name /dev/null, or a folder that no program could do without. */
function canBeHidden(path: string, home: string): boolean {
  const entry = orElse(() => statSync(path), null);
  if (!entry?.isDirectory()) return entry?.isFile() ?? false;
  return ![home, tmpdir(), '/tmp'].some((needed) => isWithin(realPath(needed), realPath(path)));
}

/** The real paths of every account's files. */
export function accountPaths(env: Environment): { account: AccountName; path: string }[] {
  const home = homeFolder(env);
  const environments = environmentsOfClis(env);

  return (Object.keys(ACCOUNTS) as AccountName[]).flatMap((account) => {
    const { inHome, movedBy, files } = ACCOUNTS[account];
    const values = environments.flatMap((each) => movedBy.flatMap((name) => each[name] ?? []));
    const moved = [...new Set(values)]
      .flatMap((value) => pathList(value, home))
      .filter((path) => canBeHidden(path, home));
    const paths = new Set([join(home, inHome), ...moved, ...(files?.(env) ?? [])]);
    return [...paths].map((path) => ({ account, path: realPath(path) }));
  });
}
