import { closest, distance } from 'fastest-levenshtein';
import type { Problem } from '../../schemas/optimize/problem.js';
import { shellWord } from '../text.js';

export type Entrypoint = keyof Problem['entrypoints'];

const PLACEHOLDERS: Record<Entrypoint, string[]> = {
  build: ['python', 'candidate'],
  correctness: ['python', 'candidate', 'seed', 'tolerance'],
  benchmark: ['python', 'candidate', 'tolerance'],
  input: ['python', 'seed', 'stage'],
  run: ['python', 'candidate'],
  check: ['python', 'seed', 'stage', 'tolerance', 'input', 'output'],
};
const ALL = [...new Set(Object.values(PLACEHOLDERS).flat())];
const CLASSIC = ['correctness', 'benchmark'] as const;
const ISOLATED = ['input', 'run', 'check'] as const;

const TIME =
  /^((run|wall|cpu)?time|latency|duration|elapsed|(milli|micro|nano)?sec(ond)?s?|[mun]s)$/;

export function isIsolated({ entrypoints }: Problem): boolean {
  return ISOLATED.some((name) => entrypoints[name] !== null);
}

/** How many of the metric's units make a second, or null if the metric is not a time. */
export function unitsPerSecond({ score }: Problem): number | null {
  const words = score.metric.toLowerCase().split(/[^a-z]+/);
  if (score.direction === 'maximize' || !words.some((word) => TIME.test(word))) return null;
  const has = (unit: RegExp): boolean => words.some((word) => unit.test(word));
  if (has(/^(ns|nano.*)$/)) return 1e9;
  if (has(/^(us|micro.*)$/)) return 1e6;
  return has(/^(s|sec(ond)?s?)$/) ? 1 : 1000;
}

/** Fills the placeholders in. Doubled braces stand for single ones, as they do for getchi. */
export function commandFrom(template: string, values: Record<string, string[]>): string {
  const escapes = template.includes('{{');
  return template.replace(/\{\{|\}\}|(?<!\$)\{(\w+)\}/g, (found, name?: string) => {
    if (name === undefined) return escapes ? found.slice(1) : found;
    return Object.hasOwn(values, name) ? (values[name] ?? []).map(shellWord).join(' ') : found;
  });
}

function strayPlaceholders(name: Entrypoint, template: string): string[] {
  const used = [...template.matchAll(/(?<![${])\{(\w{1,20})\}/g)].map(([, word = '']) => word);
  // Other words in braces may be meant for the shell, or for awk.
  const isMeant = (word: string) => distance(word, closest(word, ALL)) <= 1;
  const offered = PLACEHOLDERS[name].map((word) => `{${word}}`).join(', ');
  return used
    .filter((word) => !PLACEHOLDERS[name].includes(word) && isMeant(word.toLowerCase()))
    .map((word) => `has no placeholder {${word}}; it has ${offered}`);
}

export function entrypointFaults(problem: Problem): { name: Entrypoint; cause: string }[] {
  const [needed, others] = isIsolated(problem) ? [ISOLATED, CLASSIC] : [CLASSIC, ISOLATED];
  const forms = 'give either correctness and benchmark, or input, run and check';

  return (Object.keys(PLACEHOLDERS) as Entrypoint[]).flatMap((name) => {
    const template = problem.entrypoints[name];
    const isIn = (names: readonly string[]) => names.includes(name);
    if (!template?.trim()) return isIn(needed) ? [{ name, cause: `is missing; ${forms}` }] : [];
    if (isIn(others)) return [{ name, cause: `belongs to the other form; ${forms}` }];
    return strayPlaceholders(name, template).map((cause) => ({ name, cause }));
  });
}
