import { unmatched } from './analysis.js';

/** Line numbers, counts and times shift with any edit. */
function shape(line: string): string {
  return line.replace(/\d+(\.\d+)?/g, '0').trim();
}

/** What a check that was failing anyway now says of the changed files, and did not say before. */
export function newComplaints(before: string, after: string, changed: string[]): string[] {
  const names = changed.map((path) => path.split('/').at(-1) ?? path);
  const lines = after.split('\n');
  return unmatched(lines.map(shape), before.split('\n').map(shape))
    .map((index) => lines[index] ?? '')
    .filter((line) => names.some((name) => line.includes(name)));
}
