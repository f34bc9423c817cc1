import { isRecord } from '../../config/user-file.js';
import { type Answer, answerSchemas, type Role } from '../../schemas/answers.js';
import { check, nestsTooDeep, TOO_DEEP, type Validated } from '../../schemas/validate.js';

// Answers travel in workflow history, where a payload's size is limited.
export const LARGEST_ANSWER_KB = 256;

/** Validates an answer. Keys that the schema does not know are kept, but for `cost_usd`. */
export function checkAnswer<R extends Role>(role: R, given: unknown): Validated<Answer<R>> {
  if (!isRecord(given)) {
    return { valid: false, problems: ['the answer must be a JSON object'] };
  }
  if (nestsTooDeep(given)) return { valid: false, problems: [`the answer ${TOO_DEEP}`] };

  const { cost_usd: _, ...answer } = given;
  const size = Math.ceil(Buffer.byteLength(JSON.stringify(answer)) / 1024);
  if (size > LARGEST_ANSWER_KB) {
    const problem = `the answer is ${size} KB long; shorten it to ${LARGEST_ANSWER_KB} KB or less`;
    return { valid: false, problems: [problem] };
  }
  return check(answerSchemas[role], answer);
}
