// How often a fleet leaves a local optimum, with and without the archive: npx tsx bench/archive.ts
// The rules are the real ones. The coders and the problem are simulated, and so is the workflow's loop.
import { addToArchive, assignExplorations, mostDifferent } from '../rules/optimize/archive.js';
import { isPlateau } from '../rules/optimize/coders.js';
import type { OptimizeState } from '../schemas/optimize/state.js';
import { BASELINE, edited, LOCAL_OPTIMUM, scoreOf } from '../test/support/landscape.js';

const SEEDS = 1000;
const MAX_ITERATIONS = 20;

interface Setting {
  coders: number;
  archive_size: number;
  plateau_iterations: number;
}

const candidate = (text: string) => ({ id: text, commit: text, score: scoreOf(text), text });

function run(seed: number, setting: Setting): { escaped: boolean; turns: number } {
  const coders = Array.from({ length: setting.coders }, (_, at) => ({ id: `coder-${at}` }));
  const problem = { score: { direction: 'minimize' }, promote_margin_pct: 0.5 };
  const fleet = { run: { config: { ...setting, coders, problem } }, coders };
  const state = { ...fleet, iteration: 0, lastMove: 0 } as unknown as OptimizeState;
  const judged = new Set([BASELINE]);
  let champion = candidate(BASELINE);

  while (state.iteration < MAX_ITERATIONS && !isPlateau(state)) {
    const explorations = assignExplorations(state);
    const head = champion.commit;
    state.iteration++;

    for (const { id } of coders) {
      const exploration = explorations.get(id);
      const parent = exploration?.kind === 'develop' ? exploration.commit : head;
      const made = candidate(edited(parent, `${seed} ${id}${state.iteration}`));
      if (judged.has(made.id)) continue;
      judged.add(made.id);
      addToArchive(state, { ...made, parent, summary: '', diff: '', trial: false }, made.score);
      if (made.score < champion.score) [champion, state.lastMove] = [made, state.iteration];
    }

    const archive = state.archive?.filter(({ id }) => id !== champion.id) ?? [];
    const sources = archive.map(({ id }) => candidate(id));
    const kept = mostDifferent(champion, sources, setting.archive_size, state.run.config.problem);
    state.archive = archive.filter(({ id }) => kept.includes(id));
  }
  return { escaped: champion.score < LOCAL_OPTIMUM, turns: state.iteration * coders.length };
}

const SEARCHES = {
  'the champion alone': { archive_size: 0, plateau_iterations: 10 },
  'the champion alone, never stopping early': { archive_size: 0, plateau_iterations: 20 },
  'with the archive': { archive_size: 4, plateau_iterations: 10 },
};

console.log('| coders | search | runs that escape | turns in a run |\n|---|---|---|---|');
for (const coders of [1, 3]) {
  for (const [name, search] of Object.entries(SEARCHES)) {
    const runs = Array.from({ length: SEEDS }, (_, seed) => run(seed, { coders, ...search }));
    const escapes = runs.filter(({ escaped }) => escaped).length;
    const turns = runs.reduce((sum, each) => sum + each.turns, 0) / SEEDS;
    console.log(`| ${coders} | ${name} | ${escapes} of ${SEEDS} | ${turns.toFixed(1)} |`);
  }
}
