import { JournalEvent } from './events.js';
import { stateFileSchemas } from './state-files.js';

const DRAFT = 'http://json-schema.org/draft-07/schema#';

/** `refused` is a keyword of cih's own, which a strict validator would not accept. */
function standardOnly(key: string, value: unknown): unknown {
  return key === 'refused' ? undefined : value;
}

/** The contents of `schemas/published/`, by file name. `npm run schemas` writes them. */
export function publishedSchemas(): Record<string, string> {
  const files = Object.entries({ ...stateFileSchemas, event: JournalEvent }).map(
    ([name, schema]) => [
      `${name}.schema.json`,
      `${JSON.stringify({ $schema: DRAFT, ...schema }, standardOnly, 2)}\n`,
    ],
  );
  return Object.fromEntries(files);
}
