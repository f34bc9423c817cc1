import { join } from 'node:path';
import { whyOversized } from '../../rules/oversized.js';
import { count } from '../../rules/text.js';
import type { ImproveConfig } from '../../schemas/improve/config.js';
import { projectOf } from '../../schemas/project.js';
import { proofIn, type Verdict } from '../../schemas/verdict.js';
import { readDisposable, store } from '../../system/files.js';
import { commitEdits } from '../agents/edits.js';
import type { RunTrial } from '../agents/trial-server.js';
import { judge } from '../gate/judge.js';
import type { JobCall } from '../job.js';
import type { Scope } from '../process/scope.js';

function describe({ proven, reason, flags, evidence }: Verdict): string {
  if (!proven) return `Refused: ${reason}`;
  return [
    `Proven: ${reason}`,
    ...evidence.summary,
    ...flags.map(({ id, detail }) => `Flag ${id}, which the reviewer must accept: ${detail}`),
  ].join('\n');
}

/** Lets an executor ask for the gate's verdict on its working tree. Only the verdict on its answer counts. */
export function offerGateTrials(
  { run, role, facts, workspace, key }: JobCall<ImproveConfig>,
  folder: string,
  scope: Scope,
): RunTrial | null {
  const limit = run.config.gate_trials ?? 0;
  if (role !== 'executor' || !('charter' in facts) || limit === 0) return null;
  const project = projectOf(run);
  const change = { project, name: key, base: workspace.base };
  const usual = ('proof' in facts && facts.proof) || facts.charter.proof || 'fix';
  const counter = join(folder, 'used');

  return async (closing, argument) => {
    const proof = argument ? proofIn(argument) : usual;
    if (!proof) return `Not judged: "${argument}" is no kind of proof.`;
    const used = (await readDisposable<number>(counter)) ?? 0;
    if (used >= limit) return 'No trials are left. The gate judges your change when you answer.';

    const { commit, leftOut, leak } = await commitEdits(project, workspace, { live: true });
    const problem = leak ?? whyOversized(leftOut);
    if (problem) return `Not judged: ${problem}`;

    await store(counter, used + 1);
    const signal = AbortSignal.any([scope.signal, closing]);
    const result = await judge({ ...change, proof, head: commit }, { ...scope, signal });
    const said =
      result.kind === 'judged'
        ? describe(result.verdict)
        : `Not judged, through no fault of your change: ${result.cause}`;
    return `${said}\n${count(limit - used - 1, 'trial')} left.`;
  };
}
