import { activeEntries } from '../../rules/improve/ledger.js';
import { declinedIn } from '../../rules/improve/verdicts.js';
import { integrationBranch } from '../../rules/names.js';
import { clip } from '../../rules/text.js';
import type { ImproveConfig } from '../../schemas/improve/config.js';
import type { LedgerEntry } from '../../schemas/improve/ledger.js';
import type { ImproveState } from '../../schemas/improve/state.js';
import type { ImproveView } from '../../schemas/view.js';
import { readEarlierLedger } from '../../state/improve/earlier-ledger.js';
import { lastRunOf } from '../../state/improve/last-run.js';
import { readLedgerEntries, writeLedgerEntries } from '../../state/improve/ledger-store.js';
import { statePaths } from '../../state/paths.js';
import { registerRun } from '../../state/repo-runs.js';
import { pendingChanges } from '../../views/improve/changes.js';
import { inStateDir, noStateDir, onRun, onSuite } from '../attempt-options.js';
import { planAudits, recordAudits } from '../audit/plan.js';
import { checkLanding } from '../gate/landing.js';
import { linesOf } from '../git/import.js';
import type { JobHandlers } from '../job.js';
import { stackChange } from '../run/merge.js';
import { cloneGit, whyMissingFromTarget } from '../run/missing-commits.js';
import { repoJob } from '../run/repo-job.js';
import { carryChange } from './carry.js';
import { offerGateTrials } from './gate-trial.js';
import { landChange } from './land.js';
import { earlierLedgerPage, prepareRun } from './prepare.js';
import { prompt } from './prompt.js';
import { settleEarlier } from './settle.js';
import { testAhead } from './test-ahead.js';

export const improve = {
  ...repoJob,
  prompt,
  offerTrials: offerGateTrials,
  shellRoles: ['high-planner', 'planner', 'plan-reviewer', 'execution-reviewer'],
  branch: integrationBranch,

  activities: (attempts) => ({
    prepareRun: attempts.withLock((run) => onRun(run, 'prepare', 'costly'), prepareRun),
    readEarlierLedger: attempts.plain(earlierLedgerPage, noStateDir),

    settleEarlier: attempts.withLock(({ run }) => onRun(run, 'prepare'), settleEarlier),
    carryChange: attempts.withLock(({ run }) => onRun(run, 'queue', 'costly'), carryChange),

    planAudits: attempts.withLock(({ run }) => onRun(run, 'plan-audits', 'costly'), planAudits),
    recordAudits: attempts.plain(recordAudits, ({ run }) => run.config.state_dir),

    stackChange: attempts.withLock(
      ({ project, name = 'queue' }) => ({ stateDir: project.stateDir, name }),
      stackChange,
    ),
    testAhead: attempts.withLock(onSuite, testAhead),
    checkLanding: attempts.withLock(onSuite, checkLanding),
    landChange: attempts.withLock(({ run }) => onRun(run, 'queue'), landChange),

    recallEntries: attempts.plain(
      ({ stateDir, fps }: { stateDir: string; fps: string[] }) => readLedgerEntries(stateDir, fps),
      inStateDir,
    ),
    recallActiveEntries: attempts.plain(
      async ({ stateDir, threshold }: { stateDir: string; threshold: number }) => {
        const entries = await readLedgerEntries(stateDir);
        const ledger = Object.fromEntries(entries.map((entry) => [entry.fp, entry]));
        return Object.values(activeEntries(ledger, threshold));
      },
      inStateDir,
    ),
    shelveEntries: attempts.plain(
      ({ stateDir, entries }: { stateDir: string; entries: LedgerEntry[] }) =>
        writeLedgerEntries(stateDir, entries),
      inStateDir,
    ),
  }),

  async inspect(config) {
    const start = await repoJob.inspect(config);
    if (config.continue_from !== null) await readEarlierLedger(config.continue_from);
    return start;
  },

  async completeConfig(config) {
    if (!config.continuous) return config;
    const { target_repo, state_dir } = config;
    await registerRun(target_repo, state_dir);
    return {
      ...config,
      continue_from: config.continue_from ?? (await lastRunOf(target_repo, state_dir)),
    };
  },

  resumedWith(view): Partial<ImproveState> {
    const declined = declinedIn(view.verdicts).filter(
      ({ fp }) => view.ledger[fp]?.state !== 'expired',
    );
    return {
      pending: pendingChanges(view).length,
      declined: declined.map(({ fp, why }) => ({ fp, why: clip(why, 500) })),
    };
  },

  async onlyCopy(project, { base }) {
    // Read from the clone, since a stop can come between a landing and its event.
    const args = ['rev-list', '--reverse', `${base}..refs/heads/integration`];
    const why = await whyMissingFromTarget(
      project,
      base,
      linesOf(await cloneGit(project).run(args)),
    );
    const { clone } = statePaths(project.stateDir);
    return why && `${why}; it is on the branch integration of ${clone}`;
  },
} satisfies JobHandlers<ImproveConfig, ImproveView>;
