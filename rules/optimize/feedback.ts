import type { Problem } from '../../schemas/optimize/problem.js';
import { clip } from '../text.js';

// A candidate that has seen a seed or an input could hand it to its coder in whatever it prints, or
// in its exit status. So feedback on a run is made only of fixed words, and of the few bits that
// errors.ts lets through.

export const NO_SCORE = 'The benchmark gave no finite score.';
export const EVALUATOR_ACCESS =
  "The candidate reaches for one of the evaluator's files. It must work from its input alone.";

const CRASHES = ['SIGSEGV', 'SIGABRT', 'SIGBUS', 'SIGFPE', 'SIGILL', 'SIGKILL', 'SIGXFSZ'];
const MOST_DIAGNOSTICS = 20;

interface Ended {
  ending: string;
  signal: string | null;
}

export function howItEnded(
  { ending, signal }: Ended,
  { timeout_seconds }: Problem,
  errorType?: string,
): string {
  if (ending === 'timeout') return `did not end within ${timeout_seconds} seconds of wall time`;
  if (signal !== null) return CRASHES.includes(signal) ? `crashed with ${signal}` : 'crashed';
  return errorType ? `failed with ${errorType}` : 'failed';
}

/** The lines of a build's output that are about the candidate's own files. */
export function ownDiagnostics(output: string, paths: string[]): string[] {
  const lines = output.split('\n');
  const isOwn = (line = ''): boolean => {
    const path = /^\s*(?:File "|--> )?(?:\.\/)?([^:"(]+)[:"(]/.exec(line)?.[1];
    return path !== undefined && paths.includes(path);
  };

  const kept = lines.flatMap((line, at) => {
    if (isOwn(line)) return [line];
    // Rust says what is wrong before it says where, and Python after.
    if (line.startsWith('error') && isOwn(lines[at + 1])) return [line];
    const location = () => lines.slice(0, at).findLast((each) => /^\s*File "/.test(each));
    if (/^(Syntax|Indentation)Error: /.test(line) && isOwn(location())) return [line];
    return /undefined reference to \S+$/.exec(line) ?? [];
  });
  return kept.slice(0, MOST_DIAGNOSTICS).map((line) => clip(line, 200));
}
