import type { Client } from '@temporalio/client';
import { SEARCH_ATTRIBUTES } from '../../schemas/search-attributes.js';

const ANSWER_MS = 20_000;

/**
 * Whether the namespace has every search attribute; to set one that it lacks would hang the run.
 * A search tells, and unlike the list of attributes it needs no operator's rights.
 */
export function isSearchable(client: Client): Promise<boolean> {
  // Only a keyword takes STARTS_WITH, and only a number compares with one.
  const query = Object.entries(SEARCH_ATTRIBUTES)
    .map(([name, type]) => (type === 'Int' ? `${name} < 0` : `${name} STARTS_WITH "-"`))
    .join(' AND ');

  return client
    .withDeadline(Date.now() + ANSWER_MS, () => client.workflow.count(query))
    .then(
      () => true,
      () => false,
    );
}
