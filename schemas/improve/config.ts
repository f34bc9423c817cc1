import { type Static, Type } from '@sinclair/typebox';
import { AgentSettings } from '../agent-settings.js';
import { Closed, Count, OneOf, OptionalCount, OptionalText, OrNull, TextList } from '../parts.js';
import { SuiteSettings } from '../suite.js';

/** The caps and budgets of a run. Unlike the rest of its config, these may change as it goes. */
export const ImproveLimits = Type.Object({
  iterations: OptionalCount(1, 'how many iterations to run (fixed-N only)'),
  max_iterations: Count(1, 25, 'the most iterations in either mode'),
  budget_cap: OptionalCount(0, 'the most teams in all'),
  budget_usd: Type.Number({ minimum: 0, default: 50, description: 'the most dollars in all' }),
  max_duration: OrNull(Type.Number({ exclusiveMinimum: 0 }), {
    default: null,
    description: 'the most wall time, in seconds or as 90m, 8h, 2d',
  }),
  max_unpriced_calls: OptionalCount(0, 'the most calls to agents that report no cost'),
  max_pending: Type.Optional(
    OptionalCount(1, 'end the run once this many changes wait for review'),
  ),
});

/** The limits that every job has. */
export const SpendingLimits = Type.Pick(ImproveLimits, [
  'budget_usd',
  'max_duration',
  'max_unpriced_calls',
]);

/** The main job's config. */
export const ImproveConfig = Closed({
  target_repo: Type.String({ minLength: 1, description: 'the repo to improve' }),
  state_dir: Type.String({ minLength: 1, description: 'the folder that holds the run' }),
  mode: OneOf(['fixed-N', 'until-converged'], { description: 'when the run ends' }),
  ...ImproveLimits.properties,
  focus_areas: TextList('an area that the audit should look at'),
  brief: Type.String({ default: '', description: 'what you want from this run, in your words' }),
  audit_scope: Type.Optional(
    OneOf(['areas', 'whole'], {
      default: 'areas',
      description: 'audit the repo an area at a time, or all of it in one call an iteration',
    }),
  ),
  issues: Type.Optional(TextList('a GitHub issue to work on, by number or URL')),
  issue_label: Type.Optional(OptionalText('work on all open GitHub issues with this label')),
  value_threshold: Type.Number({
    minimum: 0,
    maximum: 1,
    default: 0.5,
    description: 'the least value that earns a team',
  }),
  convergence_dry_streak: Count(1, 2, 'dry iterations in a row that end the run'),
  max_teams_per_iteration: Count(1, 4, 'the most teams in one iteration'),
  max_parallel_agents: OptionalCount(1, 'agent calls at once; all teams if not given'),
  planning: Type.Optional(
    OneOf(['always', 'when-needed'], {
      default: 'always',
      description: 'with when-needed, a charter that brings its own plan starts at the executor',
    }),
  ),
  gate_trials: Type.Optional(
    Count(0, 3, 'verdicts of the gate that an executor may ask for in a call'),
  ),
  plan_review_retries: Count(0, 2, 'new plans after a rejected one'),
  exec_review_retries: Count(0, 2, 'new tries after a refused change'),
  integration_retries: Count(0, 2, 'times that the merge queue sends a change back'),
  per_team_attempt_cap: Count(1, 4, 'the most changes that one team may submit'),
  cooldown_iterations: Count(0, 2, 'iterations until a failed opportunity reopens'),
  opportunity_max_attempts: Count(1, 3, 'failed attempts that expire an opportunity'),
  continuous: Type.Optional(
    Type.Boolean({ default: false, description: "continue from the repo's last run" }),
  ),
  continue_from: OptionalText(
    "an earlier run's state folder, whose ledger and changes this run takes over",
  ),
  commit_author: Type.Optional(OptionalText('the author of the commits, as Name <address>')),
  sign_off: Type.Optional(
    Type.Boolean({ default: false, description: 'add Signed-off-by for commit_author' }),
  ),
  memory_dir: Type.Optional(
    OptionalText("the memory corpus; the target's agent-memory if not given"),
  ),
  report: Type.Boolean({ default: false, description: 'rewrite report.html as the run goes' }),
  ...AgentSettings.properties,
  ...SuiteSettings.properties,
});
export type ImproveConfig = Static<typeof ImproveConfig>;

/** A config as a user gives it, before defaults are filled in. */
export type ConfigInput = Pick<ImproveConfig, 'target_repo' | 'state_dir' | 'mode'> &
  Partial<ImproveConfig>;

/** The input of runs that a Temporal Schedule starts: each gets a state folder in `state_root`. */
export type SeriesInput = Omit<ConfigInput, 'state_dir'> & { state_root: string };
