// Compares what a check prints with and without a change, where it fails either way.
import { shellWord } from '../text.js';
import { unmatched } from './analysis.js';
import { stepsOf } from './commands.js';

const STEP_FAILED = 'cih: this step failed:';
/** `a.py:3`, `a.ts(3,5)`, `"a.py", line 3`, or eslint's `3:5  error` under a file's name. */
const PLACE = /[\w-]\.[A-Za-z]\w*(:\d+|\(\d+,\d+\)|", line \d+)|^\s+\d+:\d+\s+(error|warning)/;
/** A line of source that a tool quotes, after its gutter. */
const QUOTED = /^[\s>]*\d*\s*[|│]/;

/** Goes on after a step of `a && b` fails, or one old failure would turn off all the steps after it. */
export function toTheEnd(command: string): string {
  const steps = stepsOf(command);
  if (steps.length === 1) return command;
  const lines = steps.map(
    (step) =>
      `${step} || { cih_status=\${cih_status:-$?}; printf '\\n%s\\n' ${shellWord(`${STEP_FAILED} ${step}`)}; }`,
  );
  return [...lines, `exit \${cih_status:-0}`].join('\n');
}

interface NewOutput {
  /** Lines that point at a place in a file, with the line on either side; and steps that newly fail. */
  findings: string[];
  /** Other lines that name a changed file. They may only tell of progress. */
  mentions: string[];
}

export function newOutput(
  before: string,
  after: string,
  changed: { path: string; status: 'added' | 'modified' | 'deleted' }[],
): NewOutput {
  const nameOf = ({ path }: { path: string }): string => path.split('/').at(-1) ?? path;
  const among = (files: typeof changed) => {
    const names = new Set(files.map(nameOf));
    return (word: string): boolean => names.has(nameOf({ path: word }));
  };
  const WORD = /[^\s:'"`(),[\]]*[^\s:'"`(),[\].]/g;
  // The findings of a file that is moved or split are not new.
  const mayHaveMoved = among(changed.filter(({ status }) => status !== 'modified'));
  // Line numbers, counts and times shift with any edit, and so does their alignment.
  const shape = (line: string): string =>
    line.startsWith(STEP_FAILED)
      ? line
      : line
          .replace(WORD, (word) => (mayHaveMoved(word) ? '' : word))
          .replace(/\b\d+(\.\d+)?/g, '0')
          .replace(/\s+/g, '');

  const lines = after.split('\n');
  const fresh = unmatched(lines.map(shape), before.split('\n').map(shape));
  const isFinding = (line = ''): boolean =>
    line.startsWith(STEP_FAILED) || (PLACE.test(line) && !QUOTED.test(line));
  const shown = new Set(
    fresh.filter((at) => isFinding(lines[at])).flatMap((at) => [at - 1, at, at + 1]),
  );
  const isChanged = among(changed);
  return {
    findings: lines.filter((_, at) => shown.has(at)),
    mentions: fresh
      .map((at) => lines[at] ?? '')
      .filter((line) => line.match(WORD)?.some(isChanged)),
  };
}
