import type { ImproveConfig } from './config.js';
import type { Job, JobConfig } from './job.js';
import type { OptimizeConfig } from './optimize/config.js';
import type { EvaluationContext } from './optimize/problem.js';
import type { SuiteSettings } from './suite.js';
import type { TicketConfig } from './ticket/config.js';

/** The user's repo, as it was when the work began. */
export interface Target {
  /** The top of the user's checkout. */
  root: string;
  /** Where the package lies under the root, with forward slashes; empty for the root itself. */
  subfolder: string;
}

/** All that the gate and git need to work on a target. `cih verify` makes one in a scratch folder. */
export interface Project {
  /** Holds the private clone, the worktrees and the caches. */
  stateDir: string;
  target: Target;
  settings: SuiteSettings;
  /** The target is an evaluator's folder, which no agent or candidate may see. */
  heldOut?: boolean;
}

/** A run that has been set up. */
export interface RunInfo<Settings = ImproveConfig> {
  id: string;
  config: Settings;
  target: Target;
  /** The commit that the run started from. */
  base: string;
  /** The integration branch in the target; empty in a job that makes none. */
  branch: string;
  /** The command that runs the suite, as agents are told it; empty if there is none. */
  testCommand: string;
}

export function jobOf(config: JobConfig): Job {
  return 'job' in config ? config.job : 'improve';
}

export function isOptimize(settings: object): settings is OptimizeConfig {
  return 'job' in settings && settings.job === 'optimize';
}

export function isTicket(settings: object): settings is TicketConfig {
  return 'job' in settings && settings.job === 'ticket';
}

const NO_SUITE: Omit<SuiteSettings, 'sandbox' | 'test_timeout'> = {
  tdd_adapter: null,
  test_command: null,
  setup_command: null,
  check_command: null,
  bench_command: null,
  copy_files: [],
  forbidden_paths: [],
  max_parallel_suites: null,
};

type Placed = (SuiteSettings & { state_dir: string }) | OptimizeConfig;

export function projectOf({ config, target }: Pick<RunInfo<Placed>, 'config' | 'target'>): Project {
  const stateDir = config.state_dir;
  if (!isOptimize(config)) return { stateDir, target, settings: config };

  const { sandbox, iteration_timeout_seconds: test_timeout } = config;
  return { stateDir, target, settings: { ...NO_SUITE, sandbox, test_timeout }, heldOut: true };
}

export function evaluationContextOf(run: RunInfo<OptimizeConfig>): EvaluationContext {
  return { project: projectOf(run), problem: run.config.problem };
}
