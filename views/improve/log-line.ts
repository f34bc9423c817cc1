import type { EventTexts } from '../../rules/event-texts.js';
import { count, listSome } from '../../rules/text.js';
import { describeAreas } from './areas.js';

export const IMPROVE_LOG_LINES: EventTexts = {
  iteration_started: ({ head }) => `auditing ${head.slice(0, 10)}`,
  iteration_finished: ({ dry }) => (dry ? 'dry: nothing is worth a team' : null),
  areas_chosen: ({ areas }) =>
    areas.length > 0
      ? `reading ${areas.join('; ')}`
      : 'no audit is needed: all has been read as it is now, and nothing is open',
  areas_counted: ({ count: counted }) => (counted.total > 1 ? describeAreas(counted) : null),
  audited: ({ audit: { opportunities, charters } }) =>
    `opportunities found: ${opportunities.length}, with ${count(charters.length, 'charter')}`,
  audit_failed: ({ reason }) => `no audit: ${reason}`,
  deferred: ({ deferred }) =>
    [...new Set(deferred.map(({ reason }) => reason))]
      .map((reason) => {
        const ids = deferred.flatMap((each) => (each.reason === reason ? each.id : []));
        return `${listSome(ids, 2)} ${ids.length > 1 ? 'are each' : 'is'} deferred, as ${reason}`;
      })
      .join('; '),
  team_started: ({ title, charter }) => `${title} (${charter.proof ?? 'fix'})`,
  plan_reviewed: ({ review }) =>
    review.approved ? 'plan approved' : `plan rejected: ${review.feedback}`,
  judged: ({ verdict: { proven, proof, reason, flags, evidence } }) => {
    const flagged = flags.length > 0 ? `, with flags: ${flags.map(({ id }) => id).join(', ')}` : '';
    const notice = evidence.notice ? `; ${evidence.notice}` : '';
    const kind = proof === 'fix' ? '' : ` as ${proof}`;
    return proven
      ? `proven by the gate${kind}${flagged}${notice}`
      : `refused by the gate: ${reason}`;
  },
  reviewed: ({ objection }) => objection ?? 'approved by the reviewer',
  sent_back: ({ reason }) => `sent back by the merge queue: ${reason}`,
  landed: ({ landing }) => `landed as ${landing.commit.slice(0, 10)}`,
  carried: ({ change }) => `carried over as ${change.landing.commit.slice(0, 10)}: ${change.title}`,
  not_carried: ({ title, reason }) => `not carried over: ${title}. ${reason}`,
  team_finished: ({ end, reason }) => (end === 'merged' ? null : `${end}: ${reason}`),
};
