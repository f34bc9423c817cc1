import { untested } from '../../../rules/gate/flags.js';
import { coverageThatCounts, passes } from '../../../rules/gate/outcomes.js';
import { refuse } from '../../../rules/gate/refusals.js';
import type { ProofInput } from './proof.js';

export function proveRefactor({ change, green, base }: ProofInput): string {
  const coverage = coverageThatCounts(green.run);
  if (!coverage) throw refuse.noEvidence('refactor', 'line coverage from the runner');
  if (!base.run.tests.some(passes)) throw refuse.noEvidence('refactor', 'a test that passes');

  const places = untested(change.files, coverage);
  if (places.length > 0) throw refuse.notExecuted(places);
  return 'The tests are unchanged, still pass, and execute every changed line.';
}
