import type { LedgerEntry } from '../../../schemas/ledger.js';
import { oneLine } from '../../../system/text.js';
import { championLines, requireChampion } from '../../../views/optimize/champion.js';
import { printLedger } from '../../ledger.js';
import { printRun } from '../../output/result.js';
import { linesOf, type StyledLine, span, type Tone } from '../line.js';
import type { SlashCommand } from './command.js';

const TONES: Record<LedgerEntry['state'], Tone> = {
  open: 'accent',
  cooldown: 'warning',
  merged: 'good',
  expired: 'faint',
};

export const status: SlashCommand = {
  name: 'status',
  about: 'show where the run stands, and the directives in force',
  async run({ helm, show }) {
    const run = helm.requireRun();
    const view = run.requireView();
    // The directives follow below, uncut.
    await printRun(run.stateDir, { ...view, directives: [] }, false);

    const areas = view.job === 'improve' ? view.config.focus_areas : [];
    if (areas.length > 0) show(linesOf(`Focus:  ${areas.join(', ')}`));
    show(view.directives.map(({ number, text }) => [span(`Directive ${number}: `), span(text)]));
  },
};

function entryLines({ fp, state, value, title, scope, failures }: LedgerEntry): StyledLine[] {
  return [
    [
      span(`${fp.slice(0, 8)}  `, 'faint'),
      span(state.padEnd(10), TONES[state]),
      span(`${value.toFixed(2)}  `),
      span(oneLine(`${title} (${scope})`)),
    ],
    ...failures.map((why) => [span('  failed: ', 'warning'), span(oneLine(why), 'faint')]),
  ];
}

export const ledger: SlashCommand = {
  name: 'ledger',
  about: 'list the opportunities by value, or the candidates',
  run({ helm, show }) {
    const view = helm.requireRun().requireView();
    if (view.job !== 'improve') return printLedger(view, {});

    const entries = Object.values(view.ledger);
    const lines = entries.sort((a, b) => b.value - a.value).flatMap(entryLines);
    show(lines.length > 0 ? lines : linesOf('No opportunities yet.'));
  },
};

export const champion: SlashCommand = {
  name: 'champion',
  about: 'show the best candidate, in a run that has one',
  run({ helm, show }) {
    const view = requireChampion(helm.requireRun().requireView());
    show(linesOf(championLines(view).join('\n')));
  },
};
