import type { Metrics, Remarks } from '../../schemas/optimize/evaluation.js';
import { lastObject, median } from '../noise.js';
import { clip } from '../text.js';

const MOST_METRICS = 20;
const LONGEST_NAME = 60;
const LONGEST_FEEDBACK = 1000;
/** A smaller seed cannot be told from the other numbers in a sentence. */
const SMALLEST_MASKED_SEED = 1000;

function remarksOf(metrics: [string, number][], feedback: string): Remarks {
  return {
    ...(metrics.length > 0 && { metrics: Object.fromEntries(metrics.slice(0, MOST_METRICS)) }),
    ...(feedback !== '' && { feedback: clip(feedback, LONGEST_FEEDBACK) }),
  };
}

/** The `metrics` and `feedback` of a last line. Values of other types are ignored. */
export function remarksIn(output: string, seeds: number[]): Remarks {
  const { metrics, feedback } = lastObject(output);
  const isTable = typeof metrics === 'object' && metrics !== null && !Array.isArray(metrics);
  const numbers = Object.entries(isTable ? metrics : {})
    .filter(([, value]) => Number.isFinite(value))
    .map(([name, value]): [string, number] => [clip(name, LONGEST_NAME), value]);

  // An evaluator may quote an error's message, which is the candidate's to write.
  const masked = seeds.map(Math.abs).filter((seed) => seed >= SMALLEST_MASKED_SEED);
  const text = typeof feedback === 'string' ? feedback.trim() : '';
  return remarksOf(
    numbers,
    text.replace(/\d+(\.\d+)?/g, (number) => (masked.includes(Number(number)) ? '[seed]' : number)),
  );
}

/** The remarks of several runs as one: each metric's average, and each distinct line of feedback. */
export function combineRemarks(all: Remarks[], average = median): Remarks {
  const values = new Map<keyof Metrics, number[]>();
  for (const [name, value] of all.flatMap(({ metrics = {} }) => Object.entries(metrics)))
    values.set(name, [...(values.get(name) ?? []), value]);
  return remarksOf(
    [...values].map(([name, each]) => [name, average(each)]),
    [...new Set(all.flatMap(({ feedback }) => feedback?.split('\n') ?? []))].join('\n'),
  );
}

export function wordsIn(text: string): string[] {
  return text.toLowerCase().match(/\p{L}{3,}/gu) ?? [];
}

/** Whether most of a text's words are among these. */
export function isWordedFrom(text: string, vocabulary: string[]): boolean {
  const words = wordsIn(text);
  return 2 * words.filter((word) => vocabulary.includes(word)).length > words.length;
}
