import { Option } from 'commander';
import { ImproveConfig } from '../../schemas/improve/config.js';

export type Settings = Record<string, unknown>;

export interface Question {
  /** The setting that it asks for. It is not asked if that is known. */
  key: keyof ImproveConfig;
  text: string;
  /** What a bare Enter means. */
  fallback: string;
  /** Said after a bad answer. */
  hint?: string;
  /** False if earlier answers make it irrelevant. */
  matters?(known: Settings): boolean;
  /** The settings that an answer stands for, not yet validated. By default, the text under `key`. */
  read?(answer: string): Settings;
}

const defaultOf = (key: keyof ImproveConfig): string =>
  String(ImproveConfig.properties[key].default);
const isOpenEnded = (known: Settings): boolean => known.mode === 'until-converged';

/** Splits at commas, but not at those in a glob's braces. */
function list(answer: string): string[] {
  return answer
    .split(/,(?![^{]*\})/)
    .map((item) => item.trim())
    .filter(Boolean);
}

function readMode(answer: string): Settings {
  if (/^(until[- ])?converged$/i.test(answer)) return { mode: 'until-converged' };
  return { mode: 'fixed-N', iterations: answer.replace(/^fixed-|\s*iterations?$/gi, '') };
}

function readThreshold(answer: string): Settings {
  const words = new Map(Object.entries({ low: 0.3, medium: 0.5, high: 0.7 }));
  return { value_threshold: words.get(answer.toLowerCase()) ?? answer };
}

/** The most important come first, since a lower depth asks only the first few. */
export const QUESTIONS: Question[] = [
  {
    key: 'focus_areas',
    text: 'What should the run focus on? Name areas with commas between, such as: tests, error handling',
    fallback: 'anything',
    read: (answer) => ({ focus_areas: list(answer) }),
  },
  {
    key: 'mode',
    text: 'How many iterations? Each is an audit, and then teams that work on what it found.',
    fallback: 'until nothing worth doing is left',
    hint: 'Give a whole number from 1, or until-converged.',
    read: readMode,
  },
  {
    key: 'value_threshold',
    text: 'How much must a change be worth? From 0 to 1: 0.3 lets in polish, 0.7 only what matters most.',
    fallback: defaultOf('value_threshold'),
    hint: 'Give a number from 0 to 1, or low, medium or high.',
    read: readThreshold,
  },
  {
    key: 'budget_usd',
    text: 'How many dollars may it spend?',
    fallback: defaultOf('budget_usd'),
    hint: 'Give an amount, such as 20.',
    read: (answer) => ({ budget_usd: answer.replace(/^\$|\s*(\$|usd|dollars?)$/gi, '') }),
  },
  {
    key: 'max_duration',
    text: 'How long may it run? Such as 90m or 8h',
    fallback: 'no limit',
    hint: 'Give a time with its unit, such as 90m, 8h or 2d.',
    matters: (known) => known.iterations !== 1,
    // A bare 8 would be seconds, which nobody means here.
    read: (answer) => ({ max_duration: /[a-z]$/i.test(answer) ? answer.replaceAll(' ', '') : '' }),
  },
  {
    key: 'brief',
    text: 'What would make this run a success? The agents get your words.',
    fallback: 'nothing to add',
  },
  {
    key: 'forbidden_paths',
    text: 'Which paths must no change touch? Name globs with commas between, such as: vendor/**',
    fallback: 'none',
    read: (answer) => ({ forbidden_paths: list(answer) }),
  },
  {
    key: 'budget_cap',
    text: 'How many changes may it attempt in all?',
    fallback: 'no limit',
    hint: 'Give a whole number.',
  },
  {
    key: 'max_iterations',
    text: 'After how many iterations should it end, even if work is left?',
    fallback: defaultOf('max_iterations'),
    hint: 'Give a whole number from 1.',
    matters: isOpenEnded,
  },
  {
    key: 'convergence_dry_streak',
    text: 'After how many audits in a row that find nothing is it finished?',
    fallback: defaultOf('convergence_dry_streak'),
    hint: 'Give a whole number from 1.',
    matters: (known) => isOpenEnded(known) && known.max_iterations !== 1,
  },
];

/** The most questions at each depth. */
export const MOST_QUESTIONS = { low: 3, medium: 6, high: 10 };
export type Depth = keyof typeof MOST_QUESTIONS;

export function depthOption(): Option {
  return new Option('--depth <level>', 'ask at most 3, 6 or 10 questions before a new run')
    .choices(Object.keys(MOST_QUESTIONS))
    .default('medium');
}
