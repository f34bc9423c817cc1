import { existsSync } from 'node:fs';
import { reportedTrouble } from '../../activities/agents/adapters/external.js';
import { type JsonObject, lastObject } from '../../activities/agents/adapters/last-object.js';
import { amount } from '../../activities/agents/adapters/printed.js';
import { checkAnswer } from '../../activities/agents/answer.js';
import { callFolder } from '../../activities/agents/call-folder.js';
import { redacting } from '../../activities/sandbox/redact.js';
import { inheritedSecrets } from '../../activities/sandbox/secrets.js';
import { isRecord } from '../../config/user-file.js';
import type { Role } from '../../schemas/answers.js';
import type { CallResult } from '../../schemas/call.js';
import { BadInput, messageOf } from '../../schemas/errors.js';
import type { RunView } from '../../schemas/view.js';
import { awaitedKeys, callKey, offerFiles, openOffer } from '../../state/offers.js';
import { readStored, store } from '../../system/files.js';
import { oneLine } from '../../system/text.js';
import { withOffers } from './open-calls.js';

export type Outcome = 'accepted' | 'already_answered' | 'withdrawn';

/** The whole text as JSON, or else the object that a model's words end with. */
function parse(text: string): { given: JsonObject } | { problem: string } {
  if (text.trim() === '') return { problem: 'it is empty' };
  try {
    const given: unknown = JSON.parse(text);
    return isRecord(given) ? { given } : { problem: 'it must be a JSON object' };
  } catch (error) {
    // An object inside a broken one is no answer, and would hide the real fault.
    const given = /^\s*\{/.test(text) ? null : lastObject(text);
    return given ? { given } : { problem: `it is not valid JSON: ${messageOf(error)}` };
  }
}

function problemsOf(role: Role, given: JsonObject): string[] {
  const badCost = given.cost_usd != null && amount(given.cost_usd) === null;
  const problems = badCost ? ['cost_usd must be a number, 0 or more'] : [];
  if (reportedTrouble(given)) return problems;

  const checked = checkAnswer(role, given);
  if (checked.valid) return problems;
  if ('error' in given) problems.push('error must be one of usage_limit, auth, billing, failed');
  return [...problems, ...checked.problems];
}

function validAnswer(id: string, role: Role, text: string): JsonObject {
  const parsed = parse(text);
  const problems = 'given' in parsed ? problemsOf(role, parsed.given) : [parsed.problem];
  if ('given' in parsed && problems.length === 0) return parsed.given;
  throw new BadInput(
    `the answer to ${id} is invalid: ${problems.join('; ')}. The call is still open; answer it again`,
  );
}

/** Stores a call's first valid answer. Throws BadInput for an invalid one, or an unknown id. */
export async function answerCall(
  stateDir: string,
  view: RunView | null,
  id: string,
  text: string,
): Promise<Outcome> {
  const key = callKey(id);
  const unknown = new BadInput(`there is no call ${oneLine(id)}; cih agent next lists those open`);
  if (key === null) throw unknown;
  const folder = callFolder(stateDir, key);
  const files = offerFiles(folder.scratch);

  return withOffers(stateDir, async () => {
    const offer = await openOffer(folder.scratch);
    if (offer && !awaitedKeys(view).includes(key)) return 'withdrawn';
    if (offer) {
      const redact = redacting(inheritedSecrets(view?.config));
      await store(files.answer, redact(validAnswer(id, offer.role, text)));
      return 'accepted';
    }

    // In this order, as the result is stored before the answer is cleared away.
    if (existsSync(files.answer)) return 'already_answered';
    const result = await readStored<CallResult>(folder.result);
    if (!result) throw unknown;
    return result.kind === 'interrupted' ? 'withdrawn' : 'already_answered';
  });
}
