import type { CommitText } from '../../schemas/improve/answers.js';
import type { Assignment } from '../../schemas/improve/state.js';
import type { RunInfo } from '../../schemas/project.js';
import type { Verdict } from '../../schemas/verdict.js';
import { tailOf } from '../text.js';
import { commitAuthor } from './commit-author.js';
import { asCommitLine, cleanBody, cleanSubject, isForbidden, LONGEST_LINE } from './commit-text.js';

const LONGEST_PROBLEM = 600;

/**
 * What an agent wrote, or else the audit's account of the problem. A charter's goal holds instructions,
 * and a summary is addressed to the reviewer and covers only one try.
 */
export function commitTextOf(work: Assignment): CommitText {
  const { message, title, team, issue, rationale = '' } = work;
  if (message) return message;
  // Anyone may have written an issue's title, which could close other issues from a commit message.
  if (issue) return { subject: `Resolve issue ${issue}`, body: '' };
  const [problem = ''] = rationale.trim().split(/\n\s*\n/);
  return {
    subject: cleanSubject(title) || team,
    body: problem.length > LONGEST_PROBLEM ? '' : cleanBody(problem),
  };
}

function proofTrailer({ proof, evidence: { witnesses } }: Verdict): string {
  const start = `Cih-Proof: ${proof}`;
  const test = asCommitLine(witnesses[0]?.test ?? '');
  if (test === '' || isForbidden(test)) return start;
  const more = witnesses.length > 1 ? ` and ${witnesses.length - 1} more` : '';
  return `${start}, ${tailOf(test, LONGEST_LINE - `${start}, …${more}`.length)}${more}`;
}

/** The whole message, as the reviewer sees it and as it lands. */
export function commitMessage(run: RunInfo, work: Assignment, verdict: Verdict): string {
  const { subject, body } = commitTextOf(work);
  const signer = run.config.sign_off ? commitAuthor(run.config) : null;
  const trailers = [
    proofTrailer(verdict),
    `Cih-Run: ${run.id}`,
    `Cih-Opportunity: ${work.fp}`,
    ...(signer ? [`Signed-off-by: ${signer.name} <${signer.email}>`] : []),
  ];
  const fixes = work.issue ? `Fixes ${work.issue}` : '';
  const isSaid = body.split('\n').some((line) => line.replace(/\.$/, '') === fixes);
  return `${[subject, body, isSaid ? '' : fixes, trailers.join('\n')].filter(Boolean).join('\n\n')}\n`;
}
