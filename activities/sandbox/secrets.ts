import { readdirSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { orElse } from '../../rules/or-else.js';
import type { ImproveConfig } from '../../schemas/improve/config.js';
import type { Project } from '../../schemas/project.js';
import { readOrEmpty } from '../../system/files.js';

/** A value that must not be stored, and the variable that holds it. */
export interface Secret {
  name: string;
  value: string;
}

const MIN_LENGTH = 8;
const SECRET_NAME =
  /(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|APIKEY|CREDENTIAL)S?(_|$)|(^|_)(KEY|PASS|PAT|AUTH|DSN|WEBHOOK|AUTHORIZATION)(_|$)|_PWD$|_HEADERS$|KEY_ID$/;
const ABOUT_A_SECRET =
  /(?<!KEY)_ID$|(?<!WEBHOOK)_UR[LI]$|_(FILE|PATH|DIR|SOCK|NAME|USER|USERNAME|EMAIL|HOST|DOMAIN|ENDPOINT|TYPE|METHOD|MODE|PROVIDER|BACKEND|HEADER|PREFIX|ALGORITHM|ENV)$|PUBLIC|PUBLISHABLE|^(GPG|CACHE)_KEY$/;
const PLACEHOLDER =
  /^(test(ing)?|dev(elopment)?|local|dummy|fake|example|placeholder|insecure|change|me|your|my|not|a|real|here|api|secret|key|token|password|pass|x+|sk|[-_. ])+\d{0,4}$/i;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/g;
const ENV_FILE = /^\.env|\.env$/;
const ENV_LINE =
  /^[ \t]*(?:export +)?([\w.]+)[ \t]*=[ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(.*))/gm;

export function looksSecret(name: string): boolean {
  const upper = name.toUpperCase();
  return SECRET_NAME.test(upper) && !ABOUT_A_SECRET.test(upper);
}

/** Short values, plain words, small numbers, paths and references also occur in ordinary text. */
function isHarmless(value: string): boolean {
  const ordinary = /^([a-z]{1,12}|[\d.]{1,12}|[~.]*(\/[\w.-]+){2,}\/?|\$[{(]?\w.*|<.*>)$/;
  return value.length < MIN_LENGTH || ordinary.test(value) || PLACEHOLDER.test(value);
}

/** The secrets in one variable: its value or each line of it, and the password of any URL. */
export function secretsIn(name: string, text: string): Secret[] {
  const lines = looksSecret(name) ? text.split(/\r?\n|\\n/) : [];
  const whole = lines
    .map((line) => line.replace(/^.*\b(Bearer|Basic) /, '').trim())
    .filter((line) => !line.startsWith('-----'))
    // The short lines of a key in JSON are its punctuation and field names.
    .filter((line) => lines.length === 1 || line.length >= 40 || !/[\s"]/.test(line));
  const passwords = [...text.matchAll(URL_PASSWORD)].map(([, password = '']) => password);
  return [...whole, ...passwords].flatMap((value) => (isHarmless(value) ? [] : [{ name, value }]));
}

function secretsInFile(path: string): Secret[] {
  return [...readOrEmpty(path).matchAll(ENV_LINE)].flatMap(
    ([, name = '', double, single, bare = '']) =>
      secretsIn(name, double ?? single ?? bare.replace(/\s+#.*/, '')),
  );
}

/** Where a run works and keeps its state, as its config has it. */
type Places = Partial<Pick<ImproveConfig, 'target_repo' | 'state_dir'>>;

/** A password for development is often the project's own name, and paths must not be redacted. */
function withoutProjectNames(
  secrets: Secret[],
  { target_repo = '', state_dir = '' }: Places,
): Secret[] {
  const names = [target_repo, state_dir, ...orElse(() => readdirSync(target_repo), [])];
  return secrets.filter(({ value }) => !names.some((name) => name.includes(value)));
}

/** The secrets of this process's environment. */
export function inheritedSecrets(places: Places = {}): Secret[] {
  const variables = Object.entries(process.env);
  const secrets = variables.flatMap(([name, value = '']) => secretsIn(name, value));
  return withoutProjectNames(secrets, places);
}

/** The inherited secrets, and those of the .env files that a project copies. */
export function knownSecrets(project?: Project): Secret[] {
  if (!project) return inheritedSecrets();

  const { root, subfolder } = project.target;
  const files = project.settings.copy_files
    .filter((entry) => ENV_FILE.test(basename(entry)))
    .flatMap((entry) => [resolve(root, subfolder, entry), resolve(root, entry)]);
  const copied = [...new Set(files)].flatMap(secretsInFile);

  const places = { target_repo: resolve(root, subfolder), state_dir: project.stateDir };
  return withoutProjectNames([...inheritedSecrets(), ...copied], places);
}
