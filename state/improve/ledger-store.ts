import { join } from 'node:path';
import type { LedgerEntry } from '../../schemas/improve/ledger.js';
import { listIfPresent, readStored, store } from '../../system/files.js';
import { statePaths } from '../paths.js';

// The whole ledger, a file for each entry. The workflow carries only the entries that can still
// earn a team and looks the rest up here, so that its history does not grow with the run.

export const FINGERPRINT = /^[0-9a-f]{16}$/;

export async function writeLedgerEntries(stateDir: string, entries: LedgerEntry[]): Promise<void> {
  for (const entry of entries) await store(join(statePaths(stateDir).shelf, entry.fp), entry);
}

/** The entries with these fingerprints, or all of them. */
export async function readLedgerEntries(stateDir: string, fps?: string[]): Promise<LedgerEntry[]> {
  const folder = statePaths(stateDir).shelf;
  const entries: LedgerEntry[] = [];
  for (const fp of fps ?? (await listIfPresent(folder))) {
    const entry = FINGERPRINT.test(fp) ? await readStored<LedgerEntry>(join(folder, fp)) : null;
    if (entry) entries.push(entry);
  }
  return entries;
}
