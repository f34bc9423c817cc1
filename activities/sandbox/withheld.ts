import { existsSync } from 'node:fs';
import { childEnvironment } from '../process/environment.js';
import { type AccountName, accountPaths } from './accounts.js';
import { type SandboxMode, sandboxFor } from './available.js';
import { credentialPaths, forTests } from './credentials.js';
import { allow } from './rules.js';
import { userRules } from './user-paths.js';

/** Something that the user's own shell has, and tests do not get. */
export interface Withheld {
  /** How a test that needs it speaks of it. */
  sign: RegExp;
  /** What is done, and the way out. */
  cause: string;
}

const SERVICES: [name: string, path: RegExp, sign: RegExp][] = [
  ['Docker', /docker|containerd|podman|colima|orbstack/, /docker|podman|containers?\b/i],
  ['SSH keys', /\.ssh$/, /\bssh[ _-]?(agent|key)|\.ssh\b/i],
  ['GnuPG keys', /\.gnupg$/, /\b(gpg|gnupg)/i],
  ['D-Bus and systemd', /\/run\/(dbus|systemd|user)/, /\b(d-?bus|systemd|keyring|wayland)/i],
];

const ACCOUNTS: Record<AccountName, RegExp> = {
  aws: /\b(aws|s3|boto3?)(\b|_)/i,
  google: /\b(gcloud|gcp|gcs|google|bigquery)(\b|_)/i,
  azure: /\bazure/i,
  kubernetes: /\b(kube|k8s)/i,
  pypi: /pypirc/i,
  cargo: /cargo login/i,
};

const READ_ONLY: Withheld = {
  sign: /read-?only file|not writ(e)?able|write (access|permission)|\bEROFS\b/i,
  cause: 'the sandbox refuses writes outside the checkout; list the folder in CIH_SANDBOX_WRITABLE',
};

/** Only what this machine has: without it, the user's own run would skip the same tests. */
export async function withheldFromTests(mode: SandboxMode): Promise<Withheld[]> {
  const env = childEnvironment();
  const given = forTests(env);
  const variables = Object.keys(env)
    .filter((name) => !(name in given) && /^\w+$/.test(name))
    .map((name) => ({
      sign: new RegExp(`\\b${name}\\b`),
      cause: `cih withholds ${name} from tests`,
    }));
  if ((await sandboxFor(mode)).kind === 'none') return variables;

  const hidden = userRules(env, {})
    .filter(({ access, path }) => access === 'hidden' && existsSync(path))
    .map(({ path }) => path);
  const isHidden = (path?: string): boolean =>
    allow('hidden', [path]).some((rule) => hidden.includes(rule.path));
  const present = credentialPaths(env).filter(isHidden);
  // That socket may have any name.
  if (isHidden(env.DOCKER_HOST?.replace('unix://', ''))) present.push('docker');

  const services = SERVICES.filter(([, pattern]) =>
    present.some((path = '') => pattern.test(path)),
  );
  return [
    ...variables,
    ...services.map(([name, , sign]) => ({
      sign,
      cause: `the sandbox hides ${name}; --sandbox off lets them run`,
    })),
    ...accountPaths(env)
      .filter(({ path }) => isHidden(path))
      .map(({ account, path }) => ({
        sign: ACCOUNTS[account],
        cause: `the sandbox hides ${path}; list it in CIH_SANDBOX_READABLE`,
      })),
    READ_ONLY,
  ];
}
