import type { Role } from '../../schemas/answers.js';
import type { LedgerEntry } from '../../schemas/improve/ledger.js';
import { projectOf, type RunInfo } from '../../schemas/project.js';
import type { Unrunnable } from '../../schemas/verdict.js';
import { readEarlierLedger } from '../../state/improve/earlier-ledger.js';
import { checkAgents } from '../agents/check.js';
import { preflight } from '../gate/preflight.js';
import { advance, ensureClone } from '../git/index.js';
import type { Scope } from '../process/scope.js';
import { targetChanges } from '../sandbox/target-watch.js';

const PAGE = 100;

type Prepared =
  { kind: 'ready'; testCommand: string; cappedRoles: Role[]; notes: string[] } | Unrunnable;

export async function prepareRun(run: RunInfo, scope: Scope): Promise<Prepared> {
  const project = projectOf(run);
  const agents = await checkAgents({ settings: run.config }, scope);

  const changes = await targetChanges(project);
  await ensureClone(project, [run.base], scope);
  const suite = await preflight({ project, commit: run.base }, scope);
  if (suite.kind === 'unrunnable') return suite;

  await advance(project, { from: null, to: run.base });
  return {
    kind: 'ready',
    testCommand: suite.test_command,
    cappedRoles: agents.cappedRoles,
    notes: [...agents.notes, `Baseline: ${suite.summary}`, ...suite.warnings, ...changes],
  };
}

export async function earlierLedgerPage(input: {
  stateDir: string;
  page: number;
}): Promise<LedgerEntry[]> {
  const entries = await readEarlierLedger(input.stateDir);
  return entries.slice(input.page * PAGE, (input.page + 1) * PAGE);
}
