import { Damaged } from '../schemas/errors.js';
import { readStored, store } from '../system/files.js';
import { sha256 } from '../system/sha256.js';
import { statePaths } from './paths.js';

// A run's config goes with every activity and every child workflow. A large one would pass
// Temporal's limits on one task and on one history, so the workflow gets references in the place
// of its long texts and lists, and activities get those back.

const LARGEST_WHOLE_BYTES = 32_000;
const LONG_BYTES = 1000;
const MARK = 'cih-setting:';
const REFERENCE = new RegExp(`"${MARK}[0-9a-f]{64}"`);

/** Each long value, under the JSON of its reference. */
type LongSettings = Record<string, unknown>;

function bytesIn(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** Stores a large config's long values, and returns it with references in their place. */
export async function withoutLongSettings<Settings extends { state_dir: string }>(
  config: Settings,
): Promise<Settings> {
  const file = statePaths(config.state_dir).longSettings;
  // The history of an earlier config may name what is stored already.
  const long = (await readStored<LongSettings>(file)) ?? {};
  if (bytesIn(config) <= LARGEST_WHOLE_BYTES) {
    // Every run has the file, so that its loss can be told from text that only looks like a reference.
    await store(file, long);
    return config;
  }

  const shortened = JSON.stringify(config, function (this: unknown, key, value: unknown) {
    // The workflow reads the lists of a fleet, but no list at the top of a config.
    const isList = this === config && Array.isArray(value) && typeof value[0] === 'string';
    const isText = typeof value === 'string' && key !== 'state_dir';
    if (!(isList || isText) || bytesIn(value) <= LONG_BYTES) return value;

    const name = MARK + sha256(JSON.stringify(value));
    const reference = isList ? [name] : name;
    long[JSON.stringify(reference)] = value;
    return reference;
  });
  await store(file, long);
  return JSON.parse(shortened);
}

/** Puts the long settings back, wherever a value refers to them. */
export async function withLongSettings<T>(stateDir: string, value: T): Promise<T> {
  const json = JSON.stringify(value);
  if (!REFERENCE.test(json)) return value;
  const file = statePaths(stateDir).longSettings;
  const long = await readStored<LongSettings>(file);
  if (!long) throw new Damaged(file, 'it is missing');

  return JSON.parse(json, (_key, each: unknown) => {
    const name = Array.isArray(each) && each.length === 1 ? each[0] : each;
    const isReference = typeof name === 'string' && name.startsWith(MARK);
    return (isReference && long[JSON.stringify(each)]) || each;
  });
}
