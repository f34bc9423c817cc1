import { prepareFleet } from '../../activities/optimize/prepare.js';
import type { GivenSettings } from '../../client/options.js';
import { resolveJobConfig } from '../../config/settings.js';
import { isAtLeastAsGood, scoreText } from '../../rules/optimize/scores.js';
import { count } from '../../rules/text.js';
import type { OptimizeConfig } from '../../schemas/optimize/config.js';
import { printJsonOrText, say } from '../../system/terminal.js';
import { detailLines } from '../../views/optimize/details.js';
import { inScratchState } from '../running/scratch-state.js';

function describeSamples(samples: number[]): string {
  const [least, most] = [Math.min(...samples), Math.max(...samples)];
  if (samples.length === 1) return 'measured once';
  const runs = count(samples.length, 'run');
  if (least === most) return `the same in ${runs}`;
  return `the median of ${runs} from ${scoreText(least)} to ${scoreText(most)}`;
}

/** Does what a run does before its first coder, and keeps nothing. */
export function checkFleet(given: GivenSettings, json: boolean | undefined): Promise<void> {
  return inScratchState('check', async (state_dir, scope) => {
    const config = resolveJobConfig({ ...given, state_dir }) as OptimizeConfig;
    const { problem, target_score: target, target_repo: root } = config;
    const run = { id: '', config, target: { root, subfolder: '' }, base: '', branch: '' };
    say(`The files are valid. Evaluating the baseline of ${problem.name}.`);
    const result = await prepareFleet({ ...run, testCommand: '' }, scope);

    if (result.kind !== 'ready') {
      const { cause } = result;
      printJsonOrText(json, { ok: false, baseline_score: null, detail: cause }, cause);
      process.exitCode = 1;
      return;
    }

    const { baseline, samples, metrics, feedback, notes } = result;
    for (const note of notes) say(note);
    if (target !== null && isAtLeastAsGood(baseline.score, target, problem))
      say(`The baseline reaches the target_score of ${target} already, so no coder would run.`);
    const lines = [
      `Baseline: ${scoreText(baseline.score)} ${problem.score.metric}, ${describeSamples(samples)}.`,
      `It passes on ${count(problem.correctness.seeds.length, 'seed')}.`,
      ...detailLines({ metrics, feedback }),
    ];
    const found = { ok: true, baseline_score: baseline.score, samples, metrics, feedback };
    printJsonOrText(json, found, lines.join('\n'));
  });
}
