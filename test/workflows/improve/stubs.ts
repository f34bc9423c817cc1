import { activeEntries } from '../../../rules/improve/ledger.js';
import { BLOB, READY, stubJob, verdict } from '../stub-run.js';

export { audit, auditWithPlans, opportunity } from '../../support/project.js';

export const UNTIL_CONVERGED = { mode: 'until-converged', iterations: null };

const ANSWERS = {
  'high-planner': { opportunities: [], charters: [] },
  planner: { tasks: [{ title: 'Fix it' }] },
  'plan-reviewer': { approved: true, feedback: '' },
  executor: { summary: 'Fixed.' },
  'execution-reviewer': { approved: true, reasons: [], accepted_flags: [] },
};

/** One iteration by default. A commit is named for what it holds: `base+a1+b2` has b's second try. */
export function stubImprove() {
  const start = stubJob({
    config: { target_repo: '/repo', agent_command: 'agent', mode: 'fixed-N', iterations: 1 },
    agent: ({ role, facts }) => ({
      name: facts.charter ? `${facts.charter.id}/${role}` : role,
      answer: ANSWERS[role],
    }),
    activities: {
      prepareRun: () => ({ ...READY, testCommand: 'test' }),
      planAudits: () => ({ scopes: [BLOB], areas: null }),
      recordAudits: () => ({ areas: 1, total: 1, never_read: 0, left_in_focus: 0, map: BLOB }),
      judge: () => verdict(),
      stackChange: ({ onto, change }) => ({
        kind: 'clean',
        commit: `${onto}+${change.head}`,
        cores: 2,
      }),
      testAhead: () => {},
      checkLanding: () => ({ kind: 'passed', summary: 'All pass.' }),
      landChange: () => ({ files: [], diff: BLOB, privateReason: null }),
      settleEarlier: () => ({ pending: 0, notes: [] }),
      carryChange: null,
      readEarlierLedger: () => [],
      recallEntries: null,
      recallActiveEntries: null,
      shelveEntries: null,
    },
  });

  /** The script's `audits` are the audit's answers, in order. */
  return async ({ audits = [], ...script }, settings = {}, activities = {}) => {
    const stored = new Map();
    const steps = [...audits.map((answer) => ({ answer })), {}];
    const run = await start({ 'high-planner': steps, ...script }, settings, {
      recallEntries: ({ fps }) => fps.flatMap((fp) => stored.get(fp) ?? []),
      recallActiveEntries: ({ threshold }) =>
        Object.values(activeEntries(Object.fromEntries(stored), threshold)),
      shelveEntries({ entries }) {
        for (const entry of entries) stored.set(entry.fp, entry);
      },
      ...activities,
    });
    return {
      ...run,
      ledger: () => Object.values(run.body('ledger.json')),
      teams: (iteration = 1) => run.body(`iterations/iter-00${iteration}/teams.json`),
    };
  };
}
