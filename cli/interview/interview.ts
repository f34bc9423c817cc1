import { Type } from '@sinclair/typebox';
import { coerce } from '../../schemas/coerce.js';
import { ImproveConfig } from '../../schemas/improve/config.js';
import { check } from '../../schemas/validate.js';
import {
  type Depth,
  MOST_QUESTIONS,
  QUESTIONS,
  type Question,
  type Settings,
} from './questions.js';

/** The person who answers. `ask` throws if they leave. */
export interface Interviewee {
  ask(question: string): Promise<string>;
  tell(text: string): void;
}

const SomeSettings = Type.Partial(ImproveConfig);
const SKIP_REST = 'go';

/** Adds the default mode: fixed-N if iterations are given, or else until-converged. */
export function withMode(settings: Settings): Settings {
  return { mode: settings.iterations == null ? 'until-converged' : 'fixed-N', ...settings };
}

/** Asks for the goals that `given` leaves open, one at a time, and returns it with the answers. */
export async function interview(
  given: Settings,
  depth: Depth,
  person: Interviewee,
): Promise<Settings> {
  let known = given.iterations == null ? given : withMode(given);
  const isOpen = ({ key, matters }: Question): boolean =>
    !(key in known) && (matters?.(withMode(known)) ?? true);

  const questions = QUESTIONS.slice(0, MOST_QUESTIONS[depth]).filter(isOpen);
  if (questions.length > 0) {
    person.tell(`Enter takes the answer in brackets; "${SKIP_REST}" takes those of all the rest.`);
  }
  for (const question of questions) {
    if (!isOpen(question)) continue;
    const answer = await askUntilValid(question, person);
    if (answer === SKIP_REST) break;
    known = { ...known, ...answer };
  }
  return withMode(known);
}

async function askUntilValid(
  { key, text, fallback, hint, read }: Question,
  person: Interviewee,
): Promise<Settings | typeof SKIP_REST> {
  for (;;) {
    const answer = (await person.ask(`${text} [${fallback}]`)).trim();
    if (answer.toLowerCase() === SKIP_REST) return SKIP_REST;
    if (answer === '' || answer.toLowerCase() === fallback) return {};

    const settings = coerce(ImproveConfig, read?.(answer) ?? { [key]: answer });
    const checked = check(SomeSettings, settings);
    // The text `null` lifts a limit, which leaves a fixed-N run with no number of iterations.
    if (checked.valid && settings.iterations !== null) return settings;
    person.tell(hint ?? (checked.valid ? 'Give a number.' : checked.problems.join('; ')));
  }
}

export async function confirm(summary: string, person: Interviewee): Promise<boolean> {
  person.tell(`\n${summary}`);
  for (;;) {
    const answer = (await person.ask('Start? It will ask nothing more. [Y/n]')).trim();
    if (/^(y|yes|go|)$/i.test(answer)) return true;
    if (/^(n|no)$/i.test(answer)) return false;
    person.tell('Answer yes or no.');
  }
}
