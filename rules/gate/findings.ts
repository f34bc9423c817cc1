// Compares what a check prints with and without a change, where it fails either way.
import { shellWord } from '../text.js';
import { unmatched } from './analysis.js';
import { stepsOf } from './commands.js';

const STEP_FAILED = 'cih: this step failed:';
/** `a.py:3`, `a.ts(3,5)`, `"a.py", line 3`, or eslint's `3:5  error` under a file's name. */
const PLACE = /[\w-]\.[A-Za-z]\w*(:\d+|\(\d+,\d+\)|", line \d+)|^\s+\d+:\d+\s+(error|warning)/;
/** A line of source that a tool quotes, after its gutter. */
const QUOTED = /^[\s>]*\d*\s*[|│]/;
const WORD = /[^\s:'"`(),[\]]*[^\s:'"`(),[\].]/g;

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

/** Keeps a place that stands alone, as ruff and rustc print it, together with the message above. */
function entriesOf(output: string): string[] {
  return output.split(/\n(?!\s*(?:-->|[┌╭]─+))/);
}

export function newOutput(before: string, after: string, changed: { path: string }[]): NewOutput {
  const nameOf = (path: string): string => path.split('/').at(-1) ?? path;
  const names = new Set(changed.map(({ path }) => nameOf(path)));
  const isChanged = (word: string): boolean => names.has(nameOf(word));
  // A finding may move to another changed file. Line numbers, counts and times shift with any edit.
  const shape = (entry: string): string =>
    entry.startsWith(STEP_FAILED)
      ? entry
      : entry
          .replace(WORD, (word) => (isChanged(word) ? '' : word))
          .replace(/\b\d+(\.\d+)?/g, '0')
          .replace(/\s+/g, '');

  const entries = entriesOf(after);
  const fresh = unmatched(entries.map(shape), entriesOf(before).map(shape));
  const isFinding = (entry = ''): boolean =>
    entry.startsWith(STEP_FAILED) || (PLACE.test(entry) && !QUOTED.test(entry));
  const shown = new Set(
    fresh.filter((at) => isFinding(entries[at])).flatMap((at) => [at - 1, at, at + 1]),
  );
  return {
    findings: entries.filter((_, at) => shown.has(at)),
    mentions: fresh
      .map((at) => entries[at] ?? '')
      .filter((entry) => entry.match(WORD)?.some(isChanged)),
  };
}
