const MOST_LISTED = 20;

/** The end of a long list, after an ellipsis. */
export function lastLines(lines: string[]): string[] {
  return [...(lines.length > MOST_LISTED ? ['  …'] : []), ...lines.slice(-MOST_LISTED)];
}
