import { existsSync } from 'node:fs';
import { diffText } from '../../../activities/git/read.js';
import { markShown } from '../../../client/decision.js';
import { count } from '../../../rules/text.js';
import { Refusal } from '../../../schemas/errors.js';
import type { OptimizeView } from '../../../schemas/optimize/view.js';
import { projectOf } from '../../../schemas/project.js';
import type { TicketView } from '../../../schemas/ticket/view.js';
import type { ImproveView, RunView, TeamView } from '../../../schemas/view.js';
import { statePaths } from '../../../state/paths.js';
import { oneLine } from '../../../system/text.js';
import { parseDiff } from '../../../views/report/diff.js';
import { landedTeams, teamState } from '../../../views/status.js';
import { patchLines } from '../../ticket/diff.js';
import { patchOf, remarksOn } from '../../ticket/show.js';
import { linesOf, type StyledLine, span, type Tone } from '../line.js';
import type { Choice, Context, SlashCommand } from './command.js';
import { pick } from './orders.js';

const MOST_LINES = 2000;
const LONGEST_LINE = 400;
const TONES: Record<string, Tone> = { '+': 'good', '-': 'bad', '@': 'accent' };

interface DiffChoice extends Choice {
  from: string;
  to: string;
}

function changeOf(team: TeamView, word: string): DiffChoice[] {
  const { landing } = team;
  const last = team.changes.at(-1);
  const about = `${teamState(team)}: ${oneLine(team.title)}`;
  if (landing) return [{ word, about, from: landing.parent, to: landing.commit }];
  return last ? [{ word, about, from: last.base, to: last.commit }] : [];
}

/** The newest first. A team's id names its latest change, and `2/id` that of iteration 2. */
function teamChanges(view: ImproveView): DiffChoice[] {
  const named = new Set<string>();
  return view.iterations.toReversed().flatMap(({ number, teams }) =>
    teams.flatMap((team) => {
      const changes = changeOf(team, named.has(team.id) ? `${number}/${team.id}` : team.id);
      if (changes.length > 0) named.add(team.id);
      return changes;
    }),
  );
}

function choicesIn(view: RunView): DiffChoice[] {
  if (view.job === 'improve') return teamChanges(view);
  if (view.job === 'ticket') return [];
  return view.candidates.toReversed().map(({ id, outcome, coder, parent, commit }) => ({
    word: id.slice(0, 10),
    about: `${outcome}, by ${coder}`,
    from: parent,
    to: commit,
  }));
}

function wholeChange(view: ImproveView | OptimizeView): Omit<DiffChoice, 'word'> | undefined {
  if (view.job === 'optimize') {
    const { baseline, champion } = view;
    if (!baseline || !champion || champion.id === baseline.id) return undefined;
    return {
      about: 'from the baseline to the champion',
      from: baseline.commit,
      to: champion.commit,
    };
  }
  const landed = landedTeams(view);
  const about = `${count(landed.length, 'change')} on ${view.branch}`;
  return landed.length > 0 ? { about, from: view.base, to: view.head } : undefined;
}

function findChange(
  view: ImproveView | OptimizeView,
  text: string,
): Omit<DiffChoice, 'word'> | undefined {
  if (!text) return wholeChange(view);
  const landed = view.job === 'improve' ? landedTeams(view) : [];
  const byCommit = landed.find(
    ({ landing }) => text.length >= 7 && landing?.commit.startsWith(text),
  );
  if (byCommit) return changeOf(byCommit, text)[0];

  const changes = choicesIn(view);
  const word = pick(
    text,
    changes,
    view.job === 'optimize' ? 'candidate' : 'team that has submitted a change',
  );
  return changes.find((change) => change.word === word);
}

function diffLines(patch: string): StyledLine[] {
  return parseDiff(patch).flatMap(({ path, notes, lines, added, removed }) => [
    [],
    [span([path, ...notes].join(', '), 'strong'), span(`  +${added} -${removed}`, 'faint')],
    ...lines.slice(0, MOST_LINES).map((line) => {
      const text = line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line;
      const tone = TONES[line.charAt(0)];
      return [span(text.charAt(0), tone), span(text.slice(1), tone)];
    }),
  ]);
}

/** A person approves by this, so nothing is cut off or hidden. */
async function showProposal(
  stateDir: string,
  view: TicketView,
  show: Context['show'],
): Promise<void> {
  const { proposal } = view;
  if (!proposal) return show(linesOf('No change has been proposed yet. /status shows the plan.'));

  const lines = patchLines(await patchOf(stateDir, proposal));
  if (lines.length > MOST_LINES) {
    throw new Refusal(
      `the diff has ${lines.length} lines, too many for here; cih status prints it`,
    );
  }
  show([
    ...lines.map((line) => line.map(({ text, tone }) => span(text, tone))),
    ...linesOf(remarksOn(proposal)),
  ]);
  await markShown(stateDir, view);
}

export const diff: SlashCommand = {
  name: 'diff',
  usage: '[TEAM | COMMIT]',
  about: "show a team's change or a candidate, or all that has landed",
  choices: (view, before) => (view && before.length === 0 ? choicesIn(view) : []),
  async run({ helm, show }, rest) {
    const run = helm.requireRun();
    const view = run.requireView();
    if (view.job === 'ticket') return showProposal(run.stateDir, view, show);
    const change = findChange(view, rest);
    if (!change) return show(linesOf("Nothing has landed yet. /diff TEAM shows a team's change."));

    const { clone } = statePaths(run.stateDir);
    if (!existsSync(clone)) {
      throw new Refusal(`the run's clone ${clone} is gone; cih report still shows what landed`);
    }
    const target = { root: view.config.target_repo, subfolder: '' };
    const project = { ...projectOf({ config: view.config, target }), stateDir: run.stateDir };
    const lines = diffLines(await diffText(project, change.from, change.to));
    const range = `${change.from.slice(0, 10)}..${change.to.slice(0, 10)}`;
    show([
      [span(`${range} `, 'faint'), span(change.about, 'strong')],
      ...lines.slice(0, MOST_LINES),
      ...(lines.length > MOST_LINES
        ? linesOf(`Cut off after ${MOST_LINES} lines.`, 'warning')
        : []),
    ]);
  },
};
