import type { Role } from '../../../../schemas/answers.js';
import type { AgentOutcome } from '../../adapter.js';
import { checkAnswer } from '../../answer.js';
import { tailOf } from '../../excerpt.js';
import { type JsonObject, lastObject } from '../last-object.js';
import type { Conversation, ResultEvent } from './conversation.js';

const AUTH_ERRORS = [
  'authentication_failed',
  'oauth_org_not_allowed',
  'verification_required',
  'cloud_credential_error',
];
const OUTAGES = ['server_error', 'overloaded'];
const BILLING_ERRORS = ['billing_error', 'account_on_hold'];

// The CLI has no word for a spending cap, and may call spent credits a rate limit. No wait ends these.
const OUT_OF_MONEY =
  /credit balance|specified (workspace )?API usage limits|spend(ing)? limit|out of (extra )?usage|seat type|usage allocation|limit is set to \$0|requires usage credits/i;

export function readResult(
  role: Role,
  result: ResultEvent,
  conversation: Conversation,
): AgentOutcome {
  const said = tailOf(result.errors?.join('; ') || result.result || result.subtype);

  if (!result.is_error) {
    const answer = result.structured_output ?? lastObject(result.result ?? '');
    if (answer) return { kind: 'answered', answer };
    return { kind: 'invalid', detail: `no structured answer was given; the reply was: ${said}` };
  }

  switch (result.subtype) {
    case 'error_max_budget_usd':
      // The turn that crossed the cap is paid for, and may have been the answer.
      return checkAnswer(role, conversation.offered).valid
        ? { kind: 'answered', answer: conversation.offered }
        : { kind: 'capped' };
    case 'error_max_structured_output_retries':
      return { kind: 'invalid', detail: said };
    default:
      return readError(`Claude Code: ${said}`, result.api_error_status ?? null, conversation);
  }
}

/** The API error in what `--output-format json` prints, for one who runs the CLI as their command. */
export function printedApiError(printed: JsonObject | null): AgentOutcome | null {
  const { type, is_error, result, api_error_status: status } = printed ?? {};
  if (type !== 'result' || is_error !== true || typeof result !== 'string') return null;
  const detail = `Claude Code: ${tailOf(result)}`;
  return readError(detail, typeof status === 'number' ? status : null, {
    error: null,
    limit: null,
  });
}

function readError(
  detail: string,
  status: number | null,
  conversation: Pick<Conversation, 'error' | 'limit'>,
): AgentOutcome {
  const error = conversation.error ?? '';
  const limited = error === 'rate_limit' || status === 429;
  const resetsAt =
    conversation.limit?.status === 'rejected' ? conversation.limit.resetsAt : undefined;

  if (limited && resetsAt) return { kind: 'limited', detail, until: resetsAt * 1000 };
  if (BILLING_ERRORS.includes(error) || status === 402 || OUT_OF_MONEY.test(detail)) {
    return { kind: 'blocked', cause: 'billing', detail };
  }
  if (limited) return { kind: 'limited', detail, until: null };
  if (AUTH_ERRORS.includes(error) || status === 401 || status === 403) {
    return { kind: 'blocked', cause: 'auth', detail };
  }
  if (error === 'model_not_found') return { kind: 'blocked', cause: 'setup', detail };
  if (OUTAGES.includes(error) || (status ?? 0) >= 500) return { kind: 'unreachable', detail };
  return { kind: 'failed', detail };
}
