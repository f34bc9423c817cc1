import { existsSync } from 'node:fs';
import { diffText } from '../../../activities/git/read.js';
import { Refusal } from '../../../schemas/errors.js';
import { projectOf } from '../../../schemas/project.js';
import { statePaths } from '../../../state/paths.js';
import { parseDiff } from '../../../views/report/diff.js';
import type { DiffRange, DiffTargets } from '../../jobs/job.js';
import { cliJob } from '../../jobs.js';
import { linesOf, type StyledLine, span, type Tone } from '../span.js';
import type { SlashCommand } from './command.js';
import { pick } from './orders.js';

const MAX_LINES = 2000;
const MAX_LINE_LENGTH = 400;
const TONES: Record<string, Tone> = { '+': 'good', '-': 'bad', '@': 'accent' };

function findRange({ noun, named, landed, whole }: DiffTargets, text: string): DiffRange | null {
  if (!text) return whole;
  const byCommit = landed.find(({ to }) => text.length >= 7 && to.startsWith(text));
  return byCommit ?? pick(text, named, noun);
}

function diffLines(patch: string): StyledLine[] {
  return parseDiff(patch).flatMap(({ path, notes, lines, added, removed }) => [
    [],
    [span([path, ...notes].join(', '), 'strong'), span(`  +${added} -${removed}`, 'faint')],
    ...lines.slice(0, MAX_LINES).map((line) => {
      const text = line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line;
      const tone = TONES[line.charAt(0)];
      return [span(text.charAt(0), tone), span(text.slice(1), tone)];
    }),
  ]);
}

export const diff: SlashCommand = {
  usage: '[CHANGE | TEAM | CODER]',
  about: 'show a change, a candidate or a commit, or all that has landed',
  choices: (view, before) =>
    (before.length === 0 && view && cliJob(view).diffTargets?.(view).named) || [],
  async run({ requireRun, show }, rest) {
    const run = requireRun();
    const view = run.requireView();
    const job = cliJob(view);
    if (job.checkpoints) return job.checkpoints.showDiff(run.stateDir, view, show);
    const targets = job.diffTargets?.(view);
    const change = targets && findRange(targets, rest);
    if (!change)
      return show(linesOf(`Nothing has landed yet. /diff NAME shows a team's or a coder's edits.`));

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
      ...lines.slice(0, MAX_LINES),
      ...(lines.length > MAX_LINES ? linesOf(`Cut off after ${MAX_LINES} lines.`, 'warning') : []),
    ]);
  },
};
