import type { Role } from '../../../schemas/answers.js';
import { readSpool } from '../../process/spool.js';
import { checkAnswer } from '../answer.js';
import { lastObject } from './last-object.js';

const POLL_MS = 2000;
const QUIET_POLLS = 5;
const ANSWER_BYTES = 1024 * 1024;

/** For a program that answers and never exits: calls `end` ten seconds after a valid last answer. */
export function watchForFinalAnswer(spool: string, role: Role, end: () => void): () => void {
  let before = '';
  let quiet = 0;

  const timer = setInterval(async () => {
    const now = await readSpool(spool, ANSWER_BYTES).catch(() => '');
    quiet = now === before ? quiet + 1 : 0;
    before = now;
    if (quiet !== QUIET_POLLS || !now.trimEnd().endsWith('}')) return;
    if (checkAnswer(role, lastObject(now)).valid) end();
  }, POLL_MS);
  return () => clearInterval(timer);
}
