import { posix } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { joinAudits } from '../../../rules/improve/audits.js';
import { dispatch } from '../../../rules/improve/dispatch.js';
import { issueEntry } from '../../../rules/improve/issues.js';
import { addOpportunities, fingerprint } from '../../../rules/improve/ledger.js';
import { anAudit, SEEDED } from '../../support/generate.js';
import { audit, opportunity, trackerIssue } from '../../support/project.js';

const POLICY = { value_threshold: 0.5, max_teams_per_iteration: 3, bench_command: null };
const NOTHING = { opportunities: [], charters: [] };

const ledgerOf = (entries) => Object.fromEntries(entries.map((entry) => [entry.fp, entry]));
const entriesFor = (...found) => addOpportunities({}, found);

function dispatched(found, known = [], policy = {}) {
  const ledger = ledgerOf(known);
  const all = { ...ledger, ...ledgerOf(addOpportunities(ledger, found.opportunities)) };
  return dispatch(found, all, { ...POLICY, ...policy });
}

function charterFor(id, fp) {
  return { ...audit(id).charters[0], opportunity_index: undefined, opportunity_fp: fp };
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

test('chosen charters are within the limit and worth a team, and one waits for another only if they share source', () => {
  const sourcesOf = ({ charter }) =>
    charter.impact_manifest.intended_files
      .filter((file) => !/^tests|^CHANGES/.test(file))
      .map((file) => posix.normalize(`${file}/`));
  fc.assert(
    fc.property(anAudit, (found) => {
      const { chosen, dry, changed } = dispatched(found);
      expect(chosen.length).toBeLessThanOrEqual(3);
      if (dry) expect([chosen, changed]).toEqual([[], []]);
      if (chosen.length === 3) expect(changed).toEqual([]);

      chosen.forEach((choice, index) => {
        expect(choice.entry.value).toBeGreaterThanOrEqual(0.5);
        const sharing = chosen
          .slice(0, index)
          .filter((other) =>
            sourcesOf(other).some((a) =>
              sourcesOf(choice).some((b) => a.startsWith(b) || b.startsWith(a)),
            ),
          );
        expect(choice.after ?? []).toEqual(sharing.map(({ team }) => team));
      });
    }),
    SEEDED,
  );
});

test('a test file is an overlap if one of the teams rewrites it', () => {
  const found = audit('a', 'b');
  for (const charter of found.charters)
    charter.impact_manifest.intended_files.push('tests/test_x.py');
  found.charters[1].proof = 'refactor';
  expect(dispatched(found).chosen[1].after).toEqual(['a']);
});

test('each deferral has its reason', () => {
  const found = audit('a', 'b', 'c', 'd', 'e', 'f');
  found.charters[1].impact_manifest.intended_files = ['./lib/a.py'];
  found.opportunities[2].value = 0.2;
  found.charters[3].proof = 'perf';
  found.charters[4].opportunity_index = 9;
  found.charters[5].proof = 'refactor';
  found.charters.push({ ...found.charters[0], id: 'again' });

  const { deferred } = dispatched(found, [], { proofs: ['fix', 'perf'] });

  expect(Object.fromEntries(deferred.map(({ id, reason }) => [id, reason]))).toEqual({
    b: 'it starts after a, which also changes ./lib/a.py',
    c: 'its value 0.2 is below the threshold 0.5',
    d: expect.stringContaining('bench_command'),
    e: expect.stringContaining('names no opportunity'),
    f: "this repo's test runner cannot give a refactor proof",
    again: 'its opportunity already has the team a',
  });
});

test('a charter may name an entry of the ledger instead of describing it anew', () => {
  const [known] = entriesFor(opportunity('old'));
  const { chosen } = dispatched({ ...NOTHING, charters: [charterFor('a', known.fp)] }, [known]);
  expect(chosen).toMatchObject([{ team: 'a', entry: { title: 'Fix old' } }]);
});

describe('an entry with no charter', () => {
  test('stays open with no failure, and expires at the third pass, even if it is listed anew', () => {
    let entries = entriesFor(opportunity('a'));
    const states = [1, 2, 3].map(() => {
      entries = dispatched({ ...audit('a'), charters: [] }, entries).changed;
      return [entries[0].state, entries[0].attempt_count, entries[0].failures.length];
    });
    expect(states).toEqual([
      ['open', 0, 0],
      ['open', 0, 0],
      ['expired', 0, 1],
    ]);
  });

  test.each([
    'lib/a.py',
    'lib.a',
    'a.py',
    'lib',
    'lib/a.py:double',
    'double() in lib/a.py',
    'lib.a.double',
  ])('is not passed over while a team changes its scope, written as %s', (scope) => {
    const waiting = entriesFor({ ...opportunity('other'), scope });
    expect(dispatched(audit('a'), waiting).changed).toEqual([]);
    expect(
      dispatched(
        {
          ...audit('b'),
          charters: [{ ...audit('b').charters[0], impact_manifest: { intended_files: ['b.py'] } }],
        },
        waiting,
      ).changed,
    ).toMatchObject([{ scope, passed_over: 1 }]);
  });

  test('is passed over only if the audit was shown it', () => {
    const many = entriesFor(...Array.from({ length: 100 }, (_, index) => opportunity(`${index}`)));
    expect(dispatched(NOTHING, many).changed).toHaveLength(60);
  });

  test('expires at once if the audit dismisses it, unless it also has a charter', () => {
    const [a, b] = entriesFor(opportunity('a'), opportunity('b'));
    const dismissed = [a, b].map(({ fp }) => ({ fp, why: 'It is meant.' }));
    const found = { ...NOTHING, charters: [charterFor('b', b.fp)], dismissed };
    expect(dispatched(found, [a, b]).changed).toMatchObject([
      { title: 'Fix a', state: 'expired', failures: ['The audit dismissed it: It is meant.'] },
    ]);
    expect(dispatched({ ...NOTHING, dismissed }, [a, b]).dry).toBe(true);
  });

  test.each([7, 'none', [null, { fp: 3 }, { fp: 'constructor', why: '' }]])(
    'is not dismissed by %j, which an agent program was free to send',
    (dismissed) => {
      const { changed } = dispatched({ ...NOTHING, dismissed }, entriesFor(opportunity('a')));
      expect(changed).toMatchObject([{ state: 'open' }]);
    },
  );
});

describe('an issue', () => {
  test("gets its team before the audit's own finds", () => {
    const issue = issueEntry(trackerIssue(7));
    const found = audit('a', 'b', 'c');
    found.charters.push(charterFor('asked', issue.fp));
    expect(dispatched(found, [issue]).chosen.map(({ team }) => team)).toEqual(['asked', 'a', 'b']);
  });

  test('is passed over only if the audit was shown it', () => {
    const issues = Array.from({ length: 25 }, (_, index) => issueEntry(trackerIssue(index + 1)));
    expect(dispatched(NOTHING, issues).changed).toHaveLength(10);
  });
});

test('audits that ran side by side give each opportunity one team, the most valuable first', () => {
  const [known] = entriesFor(opportunity('old', 0.7));
  const first = audit('a', 'same');
  first.opportunities[0].value = 0.6;
  const second = audit('same', 'b');
  second.opportunities[1].value = 0.9;
  for (const { charters } of [first, second]) charters.push(charterFor('old', known.fp));

  const joined = joinAudits([first, second], ledgerOf([known]));
  const { chosen, deferred } = dispatched(joined, [known], { max_teams_per_iteration: 9 });

  expect(deferred).toEqual([]);
  expect(chosen.map(({ team, entry }) => [team, entry.fp])).toEqual(
    ['b', 'same', 'old', 'a'].map((id) => [id, fingerprint(opportunity(id))]),
  );
});
