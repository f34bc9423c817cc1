import { markDeclined, markMerged } from '../../rules/improve/ledger.js';
import { declinedIn } from '../../rules/improve/verdicts.js';
import type { Role } from '../../schemas/answers.js';
import { Damaged, onError } from '../../schemas/errors.js';
import type { LedgerEntry } from '../../schemas/improve/ledger.js';
import { projectOf, type RunInfo } from '../../schemas/project.js';
import type { Unrunnable } from '../../schemas/verdict.js';
import { readEarlierLedger } from '../../state/improve/earlier-ledger.js';
import { continuousRunBefore } from '../../state/improve/last-run.js';
import { readReview } from '../../state/improve/review.js';
import { checkAgents } from '../agents/check.js';
import { storeReference } from '../gate/dependencies/reference.js';
import { preflight } from '../gate/preflight.js';
import { advance, ensureClone } from '../git/index.js';
import type { Scope } from '../process/scope.js';
import { targetChanges } from '../sandbox/target-watch.js';
import { waitingChanges } from './settle.js';

const PAGE = 100;

type Prepared =
  { kind: 'ready'; testCommand: string; cappedRoles: Role[]; notes: string[] } | Unrunnable;

export async function prepareRun(run: RunInfo, scope: Scope): Promise<Prepared> {
  const project = projectOf(run);
  const agents = await checkAgents({ settings: run.config }, scope);

  const changes = await targetChanges(project);
  await ensureClone(project, [run.base], scope);
  await storeReference(project, run.base, run.config.continue_from);
  const suite = await preflight({ project, commit: run.base }, scope);
  if (suite.kind === 'unrunnable') return suite;

  await advance(project, { from: null, to: run.base });
  const waiting =
    run.config.continue_from === null
      ? await waitingChanges(run, scope).catch(onError(Damaged, []))
      : [];
  return {
    kind: 'ready',
    testCommand: suite.test_command,
    cappedRoles: agents.cappedRoles,
    notes: [
      ...agents.notes,
      `Baseline: ${suite.summary}`,
      ...suite.warnings,
      ...changes,
      ...waiting,
    ],
  };
}

export async function earlierLedgerPage(input: {
  stateDir: string;
  page: number;
  /** The state folder of the run that reads it, whose verdicts apply. */
  into?: string;
}): Promise<LedgerEntry[]> {
  const skipped = await continuousRunBefore(input.stateDir);
  const all = [
    ...(skipped ? await readEarlierLedger(skipped) : []),
    ...(await readEarlierLedger(input.stateDir)),
  ];
  const entries = [...new Map(all.map((entry) => [entry.fp, entry])).values()];

  const { earlier, verdicts } = await readReview(input.into ?? input.stateDir);
  const declined = declinedIn(verdicts);
  const done = earlier?.changes.filter(({ outcome }) =>
    ['in_head', 'taken', 'pending'].includes(outcome),
  );
  return entries.slice(input.page * PAGE, (input.page + 1) * PAGE).map((entry) => {
    const verdict = declined.find(({ fp }) => fp === entry.fp);
    if (verdict) return markDeclined(entry, verdict.why);
    return done?.some(({ fp }) => fp === entry.fp) ? markMerged(entry) : entry;
  });
}
