import { stringify } from 'yaml';
import type { Survey } from '../../activities/init/survey.js';
import type { Settings } from '../../config/layers.js';
import { listSome } from '../../rules/text.js';
import { oneLine } from '../../system/text.js';

const NIGHTLY: [key: string, value: unknown, why: string][] = [
  ['mode', 'until-converged', 'go on until nothing worthwhile is left, or the budget is spent'],
  ['continuous', true, "continue from this repo's last run"],
  ['planning', 'when-needed', 'a small change needs no planner'],
  ['max_pending', 10, 'end once this many changes wait for cih review'],
];

export const NIGHTLY_SETTINGS: Settings = Object.fromEntries(
  NIGHTLY.map(([key, value]) => [key, value]),
);

function yamlOf(key: string, value: unknown): string {
  return stringify({ [key]: value }, { lineWidth: 0 }).trimEnd();
}

/** Its text may come from the repo, and must not start a line of its own. */
function comment(text: string): string {
  return `# ${oneLine(text, 1000)}`;
}

export function fileText(
  suiteSettings: Settings,
  { suite, left_out, not_covered }: Survey,
): string {
  const leftOut = left_out.map(({ key, command, cause }) =>
    comment(`${yamlOf(key, command)}  # ${cause}`),
  );
  const paragraphs = [
    [
      '# Settings for cih. Flags win over them, and cih doctor shows which apply.',
      '# Your agent, model and commit_author belong in ~/.config/cih/config.yaml.',
    ],
    NIGHTLY.map(([key, value, why]) => `${yamlOf(key, value).padEnd(22)} # ${why}`),
    [
      comment(`Tried in a fresh checkout, with ${suite.runner}: ${suite.summary}.`),
      ...Object.entries(suiteSettings).map(([key, value]) => yamlOf(key, value)),
      ...(not_covered.length > 0
        ? [comment(`Suites that are not run: ${listSome(not_covered)}.`)]
        : []),
    ],
    leftOut.length > 0
      ? ['# Found, but left out. To use several checks, join them with &&.', ...leftOut]
      : [],
    ['# brief: What you want from a run, in your own words.'],
  ];
  return `${paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}
