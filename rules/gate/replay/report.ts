import { count, listSome } from '../../text.js';
import { type FunctionName, labelOf, type Recording } from './calls.js';
import type { TrialResult } from './differences.js';

interface ChangedFunctions {
  functions: FunctionName[];
  oneSided: FunctionName[];
}

/** What a replay adds to a verdict. A difference is three lines: the call, and each outcome. */
export interface ReplayReport {
  refused: string[][];
  flagged: string[][];
  missing: string[];
  summary: string[];
}

/** One line for each reason, with the functions that it applies to. */
function missingEvidence(
  code: ChangedFunctions,
  recording: Recording,
  results: TrialResult[],
): string[] {
  const called = new Set([...recording.calls, ...recording.skipped].map(labelOf));
  const oneSided = new Set(code.oneSided.map(labelOf));
  const gaps = [
    ...code.oneSided.map((one) => ({ ...one, skipped: 'it exists on one side only' })),
    ...code.functions
      .filter((one) => !called.has(labelOf(one)))
      .map((one) => ({ ...one, skipped: 'no call of it was recorded' })),
    ...[
      ...recording.skipped,
      ...results.flatMap(({ trial: { call, vary }, comparison }) => {
        if (comparison.kind === 'unknown') return vary ? [] : { ...call, skipped: comparison.why };
        const isExcused = comparison.kind === 'different' && comparison.consequence === 'none';
        return isExcused
          ? { ...call, skipped: 'it is private, and changed together with its caller' }
          : [];
      }),
    ].filter((one) => !oneSided.has(labelOf(one))),
  ];
  return [...new Set(gaps.map(({ skipped }) => skipped))].map((why) => {
    const names = new Set(gaps.filter(({ skipped }) => skipped === why).map(labelOf));
    return `a replay of ${listSome([...names])}: ${why}`;
  });
}

/** The first difference in each function that has this consequence. */
function differences(results: TrialResult[], consequence: 'refusal' | 'flag'): string[][] {
  const found = new Map<string, string[]>();
  for (const { trial, comparison } of results) {
    if (comparison.kind !== 'different' || comparison.consequence !== consequence) continue;
    if (!found.has(labelOf(trial.call))) found.set(labelOf(trial.call), comparison.shown);
  }
  return [...found.values()];
}

export function reportOn(
  code: ChangedFunctions,
  recording: Recording,
  results: TrialResult[],
): ReplayReport {
  const same = results.filter(({ comparison }) => comparison.kind === 'same');
  const varied = same.filter(({ trial }) => trial.vary).length;
  const variants = varied > 0 ? `, and ${varied} with one value varied` : '';
  const agreed = `replay: old and new code agree on ${count(same.length - varied, 'recorded call')}${variants}`;
  return {
    refused: differences(results, 'refusal'),
    flagged: differences(results, 'flag'),
    missing: missingEvidence(code, recording, results),
    summary: same.length > 0 ? [agreed] : [],
  };
}
