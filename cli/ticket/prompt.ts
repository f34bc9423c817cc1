import type { Wait } from '../../schemas/events.js';
import type { Decision } from '../../schemas/orders.js';
import { atTerminal } from '../interview/terminal-prompt.js';

/** Asks for a decision at a checkpoint. Null if the person leaves it for later. */
export async function askDecision({ reason, hash = '' }: Wait): Promise<Decision | null> {
  const question =
    reason === 'plan_approval' ? 'Approve this plan?' : 'Write this change to your checkout?';
  const person = atTerminal();
  try {
    for (;;) {
      const answer = (await person.ask(`${question} (yes, no, or later)`)).trim().toLowerCase();
      if (/^(y|yes|a|approve)$/.test(answer)) return { type: 'approve', hash };
      if (/^(l|later|q|quit)$/.test(answer)) return null;
      if (!/^(n|no|r|reject)$/.test(answer)) continue;

      const feedback = (await person.ask('What should be different?')).trim();
      if (feedback !== '') return { type: 'reject', hash, feedback };
    }
  } finally {
    person.close();
  }
}
