import { isInherited, issueEntry } from '../../rules/improve/issues.js';
import { markDeclined, markMerged } from '../../rules/improve/ledger.js';
import { declinedIn } from '../../rules/improve/verdicts.js';
import type { Role } from '../../schemas/answers.js';
import { Damaged, onError } from '../../schemas/errors.js';
import type { LedgerEntry } from '../../schemas/improve/ledger.js';
import { projectOf, type RunInfo } from '../../schemas/project.js';
import type { Unrunnable } from '../../schemas/verdict.js';
import { readEarlierLedger } from '../../state/improve/earlier-ledger.js';
import { readStoredIssues, storeIssues } from '../../state/improve/issues.js';
import { continuousRunBefore } from '../../state/improve/last-run.js';
import { readReview } from '../../state/improve/review.js';
import { checkAgents, groupsByRole } from '../agents/check.js';
import { focusWarnings } from '../audit/plan.js';
import { storeReference } from '../gate/dependencies/reference.js';
import { preflight } from '../gate/preflight.js';
import { advance, ensureClone } from '../git/index.js';
import { readIssues } from '../github/issues.js';
import type { Scope } from '../process/scope.js';
import { sandboxFor } from '../sandbox/available.js';
import { targetChanges } from '../sandbox/target-watch.js';
import { waitingChanges } from './settle.js';

const PAGE = 100;

type Prepared =
  | {
      kind: 'ready';
      testCommand: string;
      cappedRoles: Role[];
      notes: string[];
      issues?: LedgerEntry[];
    }
  | Unrunnable;

/** An external agent runs outside the sandbox, even where there is one. */
async function issueWarnings({ config }: RunInfo): Promise<string[]> {
  const isExternal = groupsByRole(config).some(({ settings }) => settings.agent === 'external');
  if (!isExternal && (await sandboxFor(config.sandbox)).kind !== 'none') return [];
  return [
    "Warning: anyone can write an issue, and the agents that read these run with no sandbox. An issue's text could make them run commands as you; see docs/safety.md.",
  ];
}

export async function prepareRun(run: RunInfo, scope: Scope): Promise<Prepared> {
  const project = projectOf(run);
  const agents = await checkAgents({ settings: run.config }, scope);

  const { issues, notes: issueNotes } = await readIssues(run, scope);
  await storeIssues(project.stateDir, issues);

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
      ...(await focusWarnings(run)),
      ...issueNotes,
      ...(issues.length > 0 ? await issueWarnings(run) : []),
    ],
    issues: issues.map(issueEntry),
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
  const own = input.into ?? input.stateDir;
  const { earlier, verdicts } = await readReview(own);
  const declined = declinedIn(verdicts);
  const issues = await readStoredIssues(own);
  const done = earlier?.changes.filter(({ outcome }) =>
    ['in_head', 'taken', 'pending'].includes(outcome),
  );
  const settled = [...declined, ...(done ?? []).filter(({ outcome }) => outcome !== 'in_head')];
  const entries = [...new Map(all.map((entry) => [entry.fp, entry])).values()].filter(
    (entry) => isInherited(entry, issues) || settled.some(({ fp }) => fp === entry.fp),
  );
  return entries.slice(input.page * PAGE, (input.page + 1) * PAGE).map((entry) => {
    const verdict = declined.find(({ fp }) => fp === entry.fp);
    if (verdict) return markDeclined(entry, verdict.why);
    return done?.some(({ fp }) => fp === entry.fp) ? markMerged(entry) : entry;
  });
}
