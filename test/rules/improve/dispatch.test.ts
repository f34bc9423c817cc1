import { posix } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dispatch } from '../../../rules/improve/dispatch.js';
import { addOpportunities, fingerprint } from '../../../rules/improve/ledger.js';
import { anAudit, SEEDED } from '../../support/generate.js';
import { audit, opportunity } from '../../support/project.js';

const POLICY = { value_threshold: 0.5, max_teams_per_iteration: 3, bench_command: null };

function dispatched(found, known = []) {
  const entries = addOpportunities({}, [...known, ...found.opportunities]);
  return dispatch(found, Object.fromEntries(entries.map((entry) => [entry.fp, entry])), POLICY);
}

test('every charter is chosen or deferred, under a safe name of its own', () => {
  fc.assert(
    fc.property(anAudit, (found) => {
      const { chosen, deferred } = dispatched(found);
      const names = [...chosen.map(({ team }) => team), ...deferred.map(({ id }) => id)];
      expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(found.charters.length);
      for (const name of names) expect(name).toMatch(/^\w[\w-]*$/);
    }),
    SEEDED,
  );
});

test('chosen charters are within the limit, worth a team, and share no file or folder', () => {
  fc.assert(
    fc.property(anAudit, (found) => {
      const { chosen, dry, neglected } = dispatched(found);
      expect(chosen.length).toBeLessThanOrEqual(3);
      if (dry) expect([chosen, neglected]).toEqual([[], []]);
      if (chosen.length === 3) expect(neglected).toEqual([]);

      const claims = chosen.flatMap(({ team, charter, entry }) => {
        expect(entry.value).toBeGreaterThanOrEqual(0.5);
        return charter.impact_manifest.intended_files.map((file) => [
          team,
          posix.normalize(`${file}/`),
        ]);
      });
      for (const [team, path] of claims) {
        expect(claims.filter(([other, inner]) => other !== team && inner.startsWith(path))).toEqual(
          [],
        );
      }
    }),
    SEEDED,
  );
});

test('each deferral has its reason, and only a usable charter saves an opportunity from neglect', () => {
  const found = audit('a', 'b', 'c', 'd', 'e');
  found.charters[1].impact_manifest.intended_files = ['./lib/a.py'];
  found.opportunities[2].value = 0.2;
  found.charters[3].proof = 'perf';
  found.charters[4].opportunity_index = 9;

  const { deferred, neglected } = dispatched(found);

  expect(deferred.map(({ reason }) => reason)).toEqual([
    'it overlaps with a in ./lib/a.py',
    'its value 0.2 is below the threshold 0.5',
    expect.stringContaining('bench_command'),
    expect.stringContaining('names no opportunity'),
  ]);
  expect(neglected.map(({ title }) => title)).toEqual(['Fix d', 'Fix e']);
});

test('a charter may name an entry of the ledger instead of describing it anew', () => {
  const known = opportunity('old');
  const charter = { ...audit('a').charters[0], opportunity_fp: fingerprint(known) };
  const { chosen } = dispatched({ opportunities: [], charters: [charter] }, [known]);
  expect(chosen).toMatchObject([{ team: 'a', entry: { title: 'Fix old' } }]);
});
