import { JournalEvent } from './events.js';
import { stateFileSchemas } from './state-files.js';

const DRAFT = 'http://json-schema.org/draft-07/schema#';

/** `refused` is a keyword of cih's own, which a strict validator would not accept. */
function standardOnly(key: string, value: unknown): unknown {
  return key === 'refused' ? undefined : value;
}

/** The contents of `schemas/published/`, by file name. `npm run schemas` writes them. */
export function publishedSchemas(): Record<string, string> {
  const files: Record<string, string> = {};
  for (const [name, schema] of Object.entries({ ...stateFileSchemas, event: JournalEvent })) {
    const json = JSON.stringify({ $schema: DRAFT, ...schema }, standardOnly, 2);
    files[`${name}.schema.json`] = `${json}\n`;
  }
  return files;
}
