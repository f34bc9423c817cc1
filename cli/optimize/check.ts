import { checkGroups } from '../../activities/agents/check.js';
import { coderGroups } from '../../activities/optimize/coder.js';
import { scoreBaseline } from '../../activities/optimize/prepare.js';
import type { Scope } from '../../activities/process/scope.js';
import type { GivenSettings } from '../../client/options.js';
import { resolveJobConfig } from '../../config/settings.js';
import { describeSamples, isAtLeastAsGood, scoreText } from '../../rules/optimize/scores.js';
import { count } from '../../rules/text.js';
import { BadInput } from '../../schemas/errors.js';
import type { OptimizeConfig } from '../../schemas/optimize/config.js';
import { evaluationContextOf } from '../../schemas/optimize/context.js';
import { printJsonOrText, say } from '../../system/terminal.js';
import { detailLines } from '../../views/optimize/details.js';
import { inScratchState } from '../running/scratch-state.js';

/** A problem can be checked before there is a key, so a coder that cannot start is only a warning. */
async function coderNotes(config: OptimizeConfig, scope: Scope): Promise<string[]> {
  try {
    return (await checkGroups(coderGroups(config), config, scope)).notes;
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    return [`Warning: a run would not start. ${error.message}`];
  }
}

/** Does what a run does before its first coder, and keeps nothing. */
export function checkFleet(given: GivenSettings, json: boolean | undefined): Promise<void> {
  return inScratchState('check', async (state_dir, scope) => {
    const config = resolveJobConfig({ ...given, state_dir }) as OptimizeConfig;
    const { problem, target_score: target, target_repo: root } = config;
    const run = { id: '', config, target: { root, subfolder: '' }, base: '', branch: '' };
    for (const note of await coderNotes(config, scope)) say(note);
    say(`The files are valid. Evaluating the baseline of ${problem.name}.`);
    const result = await scoreBaseline(evaluationContextOf({ ...run, testCommand: '' }), scope);

    if (result.kind !== 'ready') {
      const { cause } = result;
      printJsonOrText(json, { ok: false, baseline_score: null, detail: cause }, cause);
      process.exitCode = 1;
      return;
    }

    const { baseline, samples, metrics, feedback } = result;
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
