import type { ImproveConfig } from './improve/config.js';
import { jobOf } from './job-of.js';
import { JOBS, type JobConfig } from './jobs.js';
import type { SuiteSettings } from './suite.js';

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

/** Settings that name no job, such as those of `cih memory`, count as the main job's. */
type ProjectSettings = JobConfig | (SuiteSettings & { state_dir: string });

export function projectOf(run: Pick<RunInfo<ProjectSettings>, 'config' | 'target'>): Project {
  const { config, target } = run;
  const job: { project(config: ProjectSettings): Pick<Project, 'settings' | 'heldOut'> } =
    JOBS[jobOf(config)];
  return { stateDir: config.state_dir, target, ...job.project(config) };
}
