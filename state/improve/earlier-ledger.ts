import { existsSync } from 'node:fs';
import { isRecord, readStateFile } from '../../config/user-file.js';
import { fingerprint } from '../../rules/improve/ledger.js';
import { clip } from '../../rules/text.js';
import { BadInput } from '../../schemas/errors.js';
import { LedgerEntry } from '../../schemas/improve/ledger.js';
import { check } from '../../schemas/validate.js';
import { readView } from '../journal.js';
import { statePaths } from '../paths.js';
import { FINGERPRINT } from './ledger-store.js';

/** The Python tool keeps no reasons for failures, and does not hold scores between 0 and 1. */
function importedEntry(path: string, key: string, raw: unknown): LedgerEntry {
  const given = isRecord(raw) ? { ...raw } : {};
  for (const score of ['value', 'confidence', 'effort', 'risk']) {
    const number = given[score];
    if (typeof number === 'number') given[score] = Math.min(1, Math.max(0, number));
  }
  const blank = { fp: key, state: 'open', attempt_count: 0, cooldown_until: null, failures: [] };
  const checked = check(LedgerEntry, { ...blank, ...given });
  if (!checked.valid) throw new BadInput(`entry ${key} of ${path}: ${checked.problems.join('; ')}`);

  const entry = checked.value;
  const fp = FINGERPRINT.test(entry.fp) ? entry.fp : fingerprint(entry);
  return { ...entry, fp, rationale: clip(entry.rationale, 2000) };
}

/** The ledger of an earlier run, of cih or of the Python tool. */
export async function readEarlierLedger(stateDir: string): Promise<LedgerEntry[]> {
  const { ledger: path, run } = statePaths(stateDir);
  if (existsSync(path)) {
    const { body } = await readStateFile(path);
    return Object.entries(body).map(([key, raw]) => importedEntry(path, key, raw));
  }

  const view = await readView(stateDir);
  if (view) return Object.values(view.job === 'improve' ? view.ledger : {});
  if (existsSync(run)) return [];
  throw new BadInput(
    `${stateDir} has no ledger.json; --continue-from takes an earlier state folder`,
  );
}
