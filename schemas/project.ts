import type { Config } from './config.js';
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
export interface Run {
  id: string;
  config: Config;
  target: Target;
  /** The commit that the run started from. */
  base: string;
  /** The integration branch in the target. */
  branch: string;
  /** The command that runs the suite, as agents are told it. */
  testCommand: string;
}

export function projectOf({ config, target }: Run): Project {
  return { stateDir: config.state_dir, target, settings: config };
}
