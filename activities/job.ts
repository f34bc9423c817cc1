import type { Role } from '../schemas/answers.js';
import type { AgentCall } from '../schemas/call.js';
import type { Project, RunInfo, Target } from '../schemas/project.js';
import type { AgentRequest, CalledAgent } from './agents/adapter.js';
import type { GroupToCheck } from './agents/check.js';
import type { RunTrial } from './agents/trial-server.js';
import type { Attempts } from './attempt.js';
import type { TestCheckout } from './gate/runners/runner.js';
import type { Scope } from './process/scope.js';

export type JobCall<Config> = AgentCall & { run: RunInfo<Config> };

export interface StartingPoint {
  target: Target;
  base: string;
  notes: string[];
}

export interface PromptParts {
  /** Files in `prompts/` that other calls start with too, the most widely shared first. A resumed session has them already. */
  shared?: string[];
  /** The file with the role's own part. */
  template: string;
  /** The workflow's facts, with those that are too big for its history. */
  facts: AgentRequest['facts'];
  /** The schema that the agent is shown, if it is narrower than the role's. */
  schema?: AgentRequest['schema'];
  /** What else the template uses. An agent that is a program does not get these. */
  variables?: object;
}

/** One job's activities, and what the shared activities need to know about the job. */
export interface JobHandlers<Config, View> {
  activities(attempts: Attempts): object;

  /** Checks what the config names on disk, and writes nothing. */
  inspect(config: Config): Promise<StartingPoint>;
  /** Fills in what depends on other runs, when a new one opens. */
  completeConfig?(config: Config): Promise<Config>;
  /** What happened after a run ended, as fields for the state that it resumes with. */
  resumedWith?(view: View): object;
  /** The branch that a run makes in the target, if it makes one. */
  branch?(runId: string): string;
  /** A run ends by changing the user's checkout, so changes there are not reported. */
  changesTarget?: boolean;
  /** Removes what a resumed run can make again. */
  freeSpace(run: RunInfo<Config>): Promise<void>;
  /** Says what part of the result exists only in the state folder, if any. */
  onlyCopy(project: Project, view: View): Promise<string | null>;

  agentGroups(config: Config): GroupToCheck[];
  agentOf(call: JobCall<Config>): CalledAgent;
  prompt(call: JobCall<Config>): Promise<PromptParts>;
  /** Folders with programs that the job's own commands use, beside those of the suite. */
  programFolders?(checkout: Pick<TestCheckout, 'project' | 'root' | 'cwd'>): string[];
  /** The role whose edits are kept. */
  writer: Role;
  /** In a sandbox, these get a shell too, and their edits are thrown away. All others only read. */
  shellRoles?: Role[];
  /** See `AgentChoice`. */
  writesCandidates?: boolean;
  /** Why edits are refused whose snapshot left these files out, if they are. */
  whyOversized(leftOut: string[], config: Config): string | null;
  /** How this call's agent has its workspace judged while it works, if it may. `folder` is for records. */
  offerTrials?(call: JobCall<Config>, folder: string, scope: Scope): RunTrial | null;
  /** The commits that were judged on trial and still count, even if the worker was killed during the call. */
  trialCommits?(folder: string): Promise<string[]>;
}
