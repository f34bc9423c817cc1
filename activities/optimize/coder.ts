import { agentOfCoder, fleetAgentGroups } from '../../rules/optimize/coders.js';
import { areExact } from '../../rules/optimize/scores.js';
import { headOf } from '../../rules/text.js';
import type { AgentCall } from '../../schemas/call.js';
import type { OptimizeConfig } from '../../schemas/optimize/config.js';
import { evaluationContextOf } from '../../schemas/optimize/context.js';
import { projectOf } from '../../schemas/project.js';
import type { CalledAgent, SettingNames } from '../agents/adapter.js';
import { adapterFor } from '../agents/adapters/index.js';
import type { GroupToCheck } from '../agents/check.js';
import type { RunTrial } from '../agents/trial-server.js';
import { evaluationOf, frozenOf } from '../evaluator/records.js';
import { evaluatorTrial } from '../evaluator/trials.js';
import { diffText, treeOf } from '../git/index.js';
import type { JobCall, PromptParts } from '../job.js';
import type { Scope } from '../process/scope.js';
import { scripted } from './scripted.js';

const LESSONS_WITH_DIFF = 8;
const LONGEST_LESSON_DIFF = 2000;
const LONGEST_WHOLE_DIFF = 40_000;

const FLEET_NAMES: SettingNames = {
  command: 'its command',
  timeout: 'iteration_timeout_seconds',
  idleTimeout: 'iteration_timeout_seconds',
};

type FleetCall = JobCall<OptimizeConfig>;

/** The coder is this job's only role. */
function factsOf({ facts }: FleetCall): AgentCall<'coder'>['facts'] {
  return facts as AgentCall<'coder'>['facts'];
}

export function coderGroups(config: OptimizeConfig): GroupToCheck[] {
  return fleetAgentGroups(config).map((group) => ({ ...group, names: FLEET_NAMES }));
}

export function coderAgent(call: FleetCall): CalledAgent {
  const settings = agentOfCoder(call.run.config, factsOf(call).coder);
  const adapter = settings.agent === 'recorded' ? scripted : adapterFor(settings);
  return { settings, adapter, names: FLEET_NAMES };
}

/** Another candidate, as its difference from the one in the workspace. */
async function diffTo(call: FleetCall, commit: string): Promise<string> {
  const diff = await diffText(projectOf(call.run), call.workspace.base, commit);
  return headOf(diff, LONGEST_WHOLE_DIFF);
}

async function explorationOf(call: FleetCall) {
  const { exploration } = factsOf(call);
  if (exploration?.kind !== 'combine') return exploration ?? null;
  return { ...exploration, diff: await diffTo(call, exploration.commit) };
}

/** The coder's last candidate, if that failed. The workspace's git can read its commit. */
async function lastFailure(call: FleetCall) {
  const { tried, coder } = factsOf(call);
  const last = tried.findLast((lesson) => lesson.coder === coder);
  if (last?.outcome !== 'failed') return null;
  return { commit: last.commit, diff: await diffTo(call, last.commit) };
}

/** The limits that a candidate is judged by. */
async function rulesOf({ run, workspace }: FleetCall) {
  const context = evaluationContextOf(run);
  const { marked = [] } = await frozenOf(context);
  const start = await evaluationOf(context, await treeOf(context.project, workspace.base));
  return {
    marked_files: marked,
    timeout_seconds: context.problem.timeout_seconds,
    promote_margin_pct: context.problem.promote_margin_pct,
    target_score: context.targetScore ?? null,
    exact_scores: start?.kind === 'scored' && areExact(start.samples),
  };
}

export async function coderPrompt(call: FleetCall): Promise<PromptParts> {
  const lessons = factsOf(call).tried;
  // A coder need not say what it did, so the latest failures show their edits.
  const shown = lessons.filter(({ outcome }) => outcome !== 'promoted').slice(-LESSONS_WITH_DIFF);
  const tried = await Promise.all(
    lessons.map(async (lesson) => {
      const { commit, parent, ...rest } = lesson;
      if (!shown.includes(lesson)) return rest;
      const diff = await diffText(projectOf(call.run), parent, commit, { context: 1 });
      return { ...rest, diff: headOf(diff, LONGEST_LESSON_DIFF) };
    }),
  );
  const facts = {
    ...call.facts,
    tried,
    exploration: await explorationOf(call),
    last_failure: await lastFailure(call),
    ...(await rulesOf(call)),
  };
  return { shared: ['parts/problem'], template: 'coder', facts };
}

export function offerTrials(call: FleetCall, folder: string, scope: Scope): RunTrial | null {
  const { name: worktree, base } = call.workspace;
  const limit = factsOf(call).trials;
  if (limit === 0) return null;
  return () =>
    evaluatorTrial(evaluationContextOf(call.run), { worktree, base, folder, limit }, scope);
}
