import fc from 'fast-check';

export const SEEDED = { seed: 20_261_225, numRuns: 200 };

const score = fc.integer({ min: 0, max: 10 }).map((tenths) => tenths / 10);

/** Few titles and scopes, so that the same opportunity keeps coming back. */
export const anOpportunity = fc.record({
  title: fc.constantFrom('Fix a', ' fix  A ', 'Fix b', 'Fix c', 'Fix d', '__proto__'),
  scope: fc.constantFrom('x', 'src/a.py'),
  value: score,
  confidence: score,
  effort: score,
  risk: score,
  rationale: fc.string(),
});

const aCharter = fc.record({
  id: fc.oneof(
    fc.constantFrom('a', 'A', '../up', 'x.lock'),
    fc.string({ minLength: 1, unit: 'binary' }),
  ),
  goal: fc.constant('goal'),
  opportunity_index: fc.nat(6),
  impact_manifest: fc.record({
    intended_files: fc.subarray(
      [
        'src/a.py',
        './src/a.py',
        'src/b.py',
        'src/',
        'docs/c.md',
        'd.py',
        'tests/test_a.py',
        'CHANGES.rst',
      ],
      { maxLength: 2 },
    ),
  }),
});

export const anAudit = fc.record({
  opportunities: fc.array(anOpportunity, { maxLength: 6 }),
  charters: fc.array(aCharter, { maxLength: 7 }),
});
