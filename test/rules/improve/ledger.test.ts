import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dispatch } from '../../../rules/improve/dispatch.js';
import {
  activeEntries,
  addOpportunities,
  fingerprint,
  isClosed,
  markFailed,
  markMerged,
  reopenCooled,
} from '../../../rules/improve/ledger.js';
import { anAudit, anOpportunity, SEEDED } from '../../support/generate.js';
import { opportunity } from '../../support/project.js';

const POLICY = {
  value_threshold: 0.5,
  max_teams_per_iteration: 2,
  bench_command: null,
  cooldown_iterations: 2,
  opportunity_max_attempts: 3,
};

/** One iteration's effect on a ledger. Returns whether it was dry. */
function iterate(ledger, audit, iteration: number, lands: boolean) {
  const update = (entries) => {
    for (const entry of entries) ledger[entry.fp] = entry;
  };
  update(reopenCooled(Object.values(ledger), iteration));
  update(addOpportunities(ledger, audit.opportunities));
  const { chosen, changed, dry } = dispatch(audit, ledger, POLICY);
  update(changed);
  for (const { entry } of chosen) {
    update([
      lands
        ? markMerged(ledger[entry.fp])
        : markFailed(ledger[entry.fp], 'refused', iteration, POLICY),
    ]);
  }
  return dry;
}

test("a fingerprint ignores a title's case and spacing, but not the scope's", () => {
  const expected = createHash('sha256').update('größe prüfen|Src/a.py').digest('hex').slice(0, 16);
  expect(fingerprint({ title: '  Größe \t\n PRÜFEN ', scope: 'Src/a.py' })).toBe(expected);
});

test('whatever the audits say, a closed entry never changes and attempts never go down', () => {
  const rounds = fc.array(fc.tuple(anAudit, fc.boolean()), { maxLength: 12 });
  fc.assert(
    fc.property(rounds, (audits) => {
      const ledger = {};
      audits.forEach(([audit, lands], index) => {
        const before = { ...ledger };
        iterate(ledger, audit, index + 1, lands);
        for (const old of Object.values(before)) {
          const now = ledger[old.fp];
          if (isClosed(old)) expect(now).toEqual(old);
          expect(now.attempt_count).toBeGreaterThanOrEqual(old.attempt_count);
          expect(now.attempt_count).toBeLessThanOrEqual(POLICY.opportunity_max_attempts);
          expect(now.cooldown_until !== null).toBe(now.state === 'cooldown');
        }
      });
    }),
    SEEDED,
  );
});

test('the ledger drains under an audit that repeats itself for ever and never lands anything', () => {
  fc.assert(
    fc.property(anAudit, (audit) => {
      const ledger = {};
      for (let iteration = 1; iteration <= 40; iteration++)
        iterate(ledger, audit, iteration, false);
      expect(iterate(ledger, audit, 41, false)).toBe(true);
      expect(activeEntries(ledger, POLICY.value_threshold)).toEqual({});
    }),
    SEEDED,
  );
});

test('the ledger drains whatever the audits answer, since each iteration that is not dry uses up a try', () => {
  // An entry closes at its third failure or its third pass, so it has five tries at most.
  const rounds = fc.array(anAudit, { minLength: 80, maxLength: 80 });
  fc.assert(
    fc.property(rounds, (audits) => {
      const ledger = {};
      const busy = audits.filter((audit, index) => !iterate(ledger, audit, index + 1, false));
      expect(busy.length).toBeLessThanOrEqual(Object.keys(ledger).length * 5);
    }),
    { ...SEEDED, numRuns: 30 },
  );
});

test('a failed entry reopens when its cooldown is over, and no sooner', () => {
  fc.assert(
    fc.property(anOpportunity, fc.nat(50), (found, iteration) => {
      const cooling = markFailed(addOpportunities({}, [found])[0], 'why', iteration, POLICY);
      expect(reopenCooled([cooling], iteration + 1)).toEqual([]);
      expect(reopenCooled([cooling], iteration + 2)).toMatchObject([
        { state: 'open', failures: ['why'] },
      ]);
    }),
    SEEDED,
  );
});

test('the workflow carries a bounded number of entries, the most valuable', () => {
  const found = Array.from({ length: 1000 }, (_, index) => opportunity(`${index}`, index / 1000));
  const ledger = Object.fromEntries(addOpportunities({}, found).map((entry) => [entry.fp, entry]));
  const values = Object.values(activeEntries(ledger, 0.5)).map(({ value }) => value);
  expect([values.length, Math.min(...values)]).toEqual([200, 0.8]);
});
