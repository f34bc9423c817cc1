import type { RunView } from '../../schemas/view.js';
import type { GivenSettings } from '../options.js';

/** What differs by job in finding, planning and starting a run. */
export interface ClientJob<View extends RunView> {
  /** The workflow's summary in Temporal's Web UI. */
  title(config: View['config']): string;
  /** A command continues an unfinished run only if these settings are the same. */
  subjectKeys: string[];
  /** If false, its runs are filed under the repo that the command is run in. */
  targetIsRepo: boolean;
  /** The command that restarts a run whose process has ended. */
  restartArgs: string[];
  /** How to describe a conflict in a setting that has no flag of its name. */
  conflicts?: Record<string, string>;
  /** Loads secrets into this process's environment, as a run stores none. */
  loadKeys?(config: View['config']): Promise<void>;
  /** Whether these settings ask a finished run to go on to a further stage. */
  hasNextStage?(view: View, given: GivenSettings): boolean;
  /** The settings that cannot change even when the run starts again with new ones. */
  fixedKeys?(view: View): string[];
  /** Whether a finished run failed to publish its result, which a resume then retries. */
  isUnpublished?(view: View): boolean;
}
