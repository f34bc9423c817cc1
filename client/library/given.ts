import { normalized } from '../../config/settings.js';
import { isRecord } from '../../config/user-file.js';
import { BadInput } from '../../schemas/errors.js';
import type { GivenSettings } from '../options.js';
import { isLimit } from '../resume-limits.js';

// Plain JavaScript calls the library too, so the types prove nothing here.

function settingsIn(input: unknown, what: string): GivenSettings {
  if (!isRecord(input)) throw new BadInput(`${what} must be an object, such as { budget_usd: 20 }`);
  const entries = Object.entries(input).filter(([, value]) => value !== undefined);
  return normalized(Object.fromEntries(entries));
}

export function givenConfig(input: unknown): GivenSettings {
  const sandbox = process.env.CIH_SANDBOX;
  const given = { ...(sandbox && normalized({ sandbox })), ...settingsIn(input, 'the config') };

  // The state folder is read before the rest is validated.
  for (const key of ['state_dir', 'target_repo']) {
    if (key in given) assertPath(key, given[key]);
  }
  return given;
}

export function givenLimits(input: unknown): GivenSettings {
  const given = settingsIn(input, 'the limits');
  const other = Object.keys(given).find((key) => !isLimit(key));
  if (other) throw new BadInput(`${other} is not a limit, so it cannot change as a run goes`);
  return given;
}

export function assertPath(name: string, value: unknown): void {
  if (typeof value === 'string' && value !== '') return;
  throw new BadInput(`${name} must be a path, not ${JSON.stringify(value)}`);
}
