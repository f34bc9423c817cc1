import type { AuditRecord } from '../../schemas/improve/areas.js';
import { readDisposable, store } from '../../system/files.js';
import { readView } from '../journal.js';
import { statePaths } from '../paths.js';
import { continuousRunBefore } from './last-run.js';

// It grows with the repo, so it is in no history. If it is lost, areas are audited again.

export async function readAuditRecord(stateDir: string): Promise<AuditRecord> {
  const stored = await readDisposable<AuditRecord>(statePaths(stateDir).audited);
  return stored ?? { forms: {}, lastBase: null };
}

export function storeAuditRecord(stateDir: string, record: AuditRecord): Promise<void> {
  return store(statePaths(stateDir).audited, record);
}

/** Takes over what the run in `from` had read, and what the nights before a one-off run had. */
export async function inheritAuditRecord(stateDir: string, from: string): Promise<void> {
  const { forms } = await readAuditRecord(from);
  const skipped = await continuousRunBefore(from);
  for (const [key, more] of Object.entries(skipped ? (await readAuditRecord(skipped)).forms : {})) {
    forms[key] = [...new Set([...more, ...(forms[key] ?? [])])];
  }
  const view = await readView(from);
  await storeAuditRecord(stateDir, { forms, lastBase: view?.job === 'improve' ? view.base : null });
}
