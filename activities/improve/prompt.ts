import { declinedIn } from '../../rules/improve/verdicts.js';
import { headOf } from '../../rules/text.js';
import type { ImproveConfig } from '../../schemas/improve/config.js';
import { projectOf } from '../../schemas/project.js';
import { readStoredIssues } from '../../state/improve/issues.js';
import { readReview } from '../../state/improve/review.js';
import { auditPrompt } from '../audit/prompt.js';
import { changedFiles, diffText } from '../git/index.js';
import type { JobCall, PromptParts } from '../job.js';
import { readCommitStyle } from './commit-style.js';

const LONGEST_DIFF = 120_000;
const MOST_FILES = 500;
const MOST_DECLINED = 100;

type ImproveCall = JobCall<ImproveConfig>;

export async function prompt(call: ImproveCall): Promise<PromptParts> {
  const { run, role, facts } = call;
  if (role === 'distiller') return { template: role, facts };
  const { brief, focus_areas, value_threshold, state_dir } = run.config;
  const { planning = 'always', gate_trials = 0 } = run.config;
  const chartered = ('charter' in facts && facts.charter.proof) || 'fix';
  const proof = ('proof' in facts && facts.proof) || chartered;
  const variables = { brief, focus_areas, value_threshold, proof, planning, gate_trials };

  const declined = declinedIn((await readReview(state_dir)).verdicts)
    .slice(-MOST_DECLINED)
    .map(({ title, why }) => ({ title: headOf(title, 200), why: headOf(why, 1000) }));

  if ('ledger' in facts) {
    const withDeclined = { ...facts, declined };
    const audit = await auditPrompt(run, withDeclined);
    return { ...audit, variables: { ...variables, ...audit.variables } };
  }
  const fp = 'charter' in facts && facts.charter.opportunity_fp;
  const issue = (await readStoredIssues(state_dir)).find((each) => each.fp === fp) ?? null;
  const diff = role === 'execution-reviewer' && { diff: await diffOf(call) };
  const shown = role.endsWith('reviewer') && { declined };
  const needsStyle = role === 'executor' || role === 'execution-reviewer';
  const style = needsStyle && { commit_style: await readCommitStyle(projectOf(run), run.base) };
  return {
    shared: ['parts/setting', 'parts/charter', 'parts/gate'],
    template: role,
    facts: { ...facts, ...(issue && { issue }), ...diff, ...shown, ...style },
    variables: {
      ...variables,
      chartered_proof: chartered,
      issue,
      rationale: ('rationale' in facts && facts.rationale) || null,
      earlier_commit: ('earlier_commit' in facts && facts.earlier_commit) || null,
      commit_message: ('commit_message' in facts && facts.commit_message) || null,
    },
  };
}

async function diffOf({ run, workspace }: ImproveCall): Promise<object> {
  const project = projectOf(run);
  const text = await diffText(project, workspace.base, workspace.start, { context: 8 });
  const files = await changedFiles(project, workspace.base, workspace.start);
  return {
    text: headOf(text, LONGEST_DIFF),
    cut: text.length > LONGEST_DIFF,
    files: files.slice(0, MOST_FILES).map((file) => file.path),
  };
}
