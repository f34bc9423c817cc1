// Judges a repo's newest commits, of every kind but merges, as `cih verify --proof auto` does.
// Prints a row for each commit, then the totals on stderr.
//
//   tsx bench/gate-auto.ts REPO [COMMIT...]     these commits, or the newest 30
import { judge } from '../activities/gate/judge.js';
import { ensureClone, inspectTarget } from '../activities/git/index.js';
import { withScratchState } from '../client/scratch.js';
import { groupBy } from '../rules/group-by.js';
import { SuiteSettings } from '../schemas/suite.js';
import { check } from '../schemas/validate.js';
import { git } from './gate-oracle.js';

const [repo, ...named] = process.argv.slice(2);
if (!repo) throw new Error('name a repo');
const settings = check(SuiteSettings, { sandbox: 'off', test_timeout: 120 });
if (!settings.valid) throw new Error(settings.problems.join());

// Oldest first and in one state folder, so that a commit's green run is the next one's baseline.
const commits =
  named.length > 0
    ? named
    : git(repo, 'rev-list', '--no-merges', '--reverse', '-30', 'HEAD').split('\n');
const { target } = await inspectTarget(repo);
const outcomes: string[] = [];

await withScratchState('bench', async (stateDir, scope) => {
  const project = { stateDir, target, settings: settings.value };
  for (const commit of commits) {
    const [base = '', head = ''] = git(repo, 'rev-parse', `${commit}^`, commit).split('\n');
    await ensureClone(project, [base, head], scope);
    const result = await judge({ project, name: 'bench', base, head, proof: 'auto' }, scope);
    const { proof, proven, flags, reason } =
      result.kind === 'judged'
        ? result.verdict
        : { proof: 'auto', proven: false, flags: [], reason: result.cause };
    const outcome = !proven ? 'refused' : flags.length > 0 ? 'flagged' : 'proven';
    outcomes.push(outcome);
    console.log([head, proof, outcome, JSON.stringify(proven ? flags : reason)].join('\t'));
  }
});
for (const [outcome, all] of groupBy(outcomes, String)) console.error(`${outcome}: ${all.length}`);
