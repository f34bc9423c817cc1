import type { Audit, Charter, Dismissal, Opportunity } from '../../schemas/improve/answers.js';
import type { Ledger } from '../../schemas/improve/ledger.js';
import { fingerprint } from './ledger.js';

export function dismissalsIn({ dismissed }: Audit): Dismissal[] {
  const given: Record<string, unknown>[] = Array.isArray(dismissed) ? dismissed.map(Object) : [];
  return given.flatMap(({ fp, why }) =>
    typeof fp === 'string' && typeof why === 'string' ? [{ fp, why }] : [],
  );
}

/** The fingerprints that an audit mentions. */
export function mentionedFingerprints(audit: Audit): string[] {
  const named = audit.charters.flatMap((charter) => charter.opportunity_fp || []);
  const dismissed = dismissalsIn(audit).map(({ fp }) => fp);
  return [...new Set([...audit.opportunities.map(fingerprint), ...named, ...dismissed])];
}

/**
 * The answers of audits that ran side by side, as one, with the most valuable charters first.
 * All of them see the ledger, so only the first to write a charter for an entry counts.
 */
export function joinAudits(audits: Audit[], ledger: Ledger): Audit {
  const [only] = audits;
  if (only && audits.length === 1) return only;

  const opportunities: Opportunity[] = [];
  const charters: { charter: Charter; fp: string | undefined; value: number }[] = [];
  for (const audit of audits) {
    const taken = new Set(charters.flatMap(({ fp }) => fp ?? []));
    for (const given of audit.charters) {
      const { opportunity_index: index = -1, ...rest } = given;
      const found = audit.opportunities[index];
      const known = Object.values(ledger).find(({ fp }) => fp === given.opportunity_fp);
      const fp = known?.fp ?? (found ? fingerprint(found) : given.opportunity_fp);
      const charter = found ? { ...rest, opportunity_index: opportunities.length + index } : rest;
      if (!taken.has(fp ?? '')) charters.push({ charter, fp, value: (known ?? found)?.value ?? 0 });
    }
    opportunities.push(...audit.opportunities);
  }
  return {
    opportunities,
    charters: charters.sort((a, b) => b.value - a.value).map(({ charter }) => charter),
    dismissed: audits.flatMap(dismissalsIn),
  };
}
