import { count } from '../../rules/text.js';
import type { Change, ChangeSummary } from '../../schemas/improve/change.js';
import type { ImproveView } from '../../schemas/view.js';
import { listSection } from '../report/markdown-list.js';
import { code, text } from '../report/safe-markdown.js';
import { usageMarkdown } from '../report/usage-markdown.js';
import { duration, runState, spendCaveats } from '../report/words.js';
import { costPhrase } from '../usage.js';
import { areaLines } from './areas.js';
import { changesOf } from './changes.js';
import { changesMarkdown } from './changes-markdown.js';
import { short } from './commands.js';
import { describeNights, type LeftBehind, leftBehind, nightsOf, OUTCOMES } from './nights.js';
import { describeVerdict, isCarried } from './remarks.js';
import { type IterationTeam, landedIn, unlandedIn } from './teams.js';
import { UNFIXED, type Unfixed, unfixedIn } from './unfixed.js';
import { describePerChange } from './usage.js';

// With the changes' own limits, these stay under GitHub's limit on a description.
const MOST_CHARACTERS = { unfixed: 6000, taken: 2000, earlier: 3000, unlanded: 4000 };

const PROVEN = 'Each is one commit, which cih proved by running the tests itself.';

function firstLine(reason: string): string {
  return text(reason.trim().split('\n')[0] ?? '', 300);
}

function unlandedLine({ team }: IterationTeam): string {
  return `- ${text(team.title, 200)}: ${firstLine(team.reason)}`;
}

function unfixedItem({ title, scope, value, state, rationale, cause }: Unfixed): string {
  return [
    `- ${text(title, 200)} (${code(scope)}, value ${value.toFixed(2)}, ${UNFIXED[state][0]})`,
    `  - **Found** ${text(rationale, 400)}`,
    `  - **No fix** ${firstLine(cause)}`,
  ].join('\n');
}

function takenLine({ title, spend }: ChangeSummary): string {
  return `- ${text(title, 200)}: ${costPhrase(spend)}`;
}

function earlierLine({ title, outcome, reason }: LeftBehind): string {
  return `- ${text(title, 200)} (${OUTCOMES[outcome][0]}): ${firstLine(reason)}`;
}

function remarkOn(view: ImproveView, change: Change): string {
  const carried = isCarried(view, change) ? `, carried from ${code(change.run_id)}` : '';
  return `, id ${code(change.id)}${carried}, ${text(describeVerdict(view, change), 300)}`;
}

function summary(view: ImproveView, changes: number): string {
  const { label, detail } = runState(view);
  const carried =
    view.carried.length > 0 ? ` (${view.carried.length} carried from earlier runs)` : '';
  const what =
    changes > 0
      ? `${count(changes, 'change')} by coding agents${carried}, on top of ${short(view.base)}. ${PROVEN}`
      : 'No change landed.';
  const effort = `${count(view.iterations.length, 'iteration')}, ${duration(view.started_at, view.updated_at)}, ${costPhrase(view.spend)}.`;
  const run = [`Run ${code(view.run_id)}: ${effort}`, ...spendCaveats(view.spend)];
  return `${what}\n\n${run.join(' ')} **${label[0]}.** ${text(detail)}`.trim();
}

/** A pull request description for a branch that holds just these changes. */
export function pullRequestMarkdown(view: ImproveView, changes: Change[], suite: string): string {
  const what = `${count(changes.length, 'change')} by coding agents. ${PROVEN}`;
  const tested = `On this branch: ${text(suite, 1000)}. Each change's evidence is from the run that made it, whose base may differ.`;
  return `${[what, tested, ...changesMarkdown(view, changes)].join('\n\n')}\n`;
}

/** A pull request description for the run's branch. */
export function improveMarkdown(view: ImproveView): string {
  const changes = changesOf(view);
  const landed = landedIn(view).length;
  const nights = nightsOf(view);
  const most = MOST_CHARACTERS;
  const blocks = [
    summary(view, changes.length),
    ...areaLines(view),
    ...(nights ? [describeNights(nights)] : []),
    ...listSection('Found and not fixed', unfixedIn(view).map(unfixedItem), most.unfixed),
    ...changesMarkdown(view, changes, (change) => remarkOn(view, change)),
    ...listSection(
      'Tried, and not in this branch',
      unlandedIn(view).map(unlandedLine),
      most.unlanded,
    ),
    ...listSection(
      'Earlier changes that were not carried',
      leftBehind(view).map(earlierLine),
      most.earlier,
    ),
    ...listSection(
      "Changes taken, and their teams' cost",
      nights?.taken.toReversed().map(takenLine) ?? [],
      most.taken,
    ),
    ...usageMarkdown(view, landed > 0 ? [describePerChange(view, landed)] : []),
  ];
  return `${blocks.join('\n\n')}\n`;
}
