import type { RunView } from '../../../schemas/view.js';
import type { Choice } from '../../jobs/job.js';
import type { AttachedRun } from '../attached-run.js';
import type { StyledLine } from '../span.js';

/** The state folder or repo that the session was opened on, if one was named. */
export interface RunLocation {
  state_dir?: string;
  target_repo?: string;
}

export interface Context {
  /** Aborts when the user leaves. */
  signal: AbortSignal;
  location: RunLocation;
  requireRun(): AttachedRun;
  attach(stateDir: string): Promise<AttachedRun>;
  show(lines: StyledLine[]): void;
  quit(): void;
}

export interface SlashCommand {
  /** Its arguments, as /help shows them. */
  usage?: string;
  about: string;
  /** Such commands are queued in the order of typing; the rest run at once. */
  changesRun?: true;
  /** What may come after these words. */
  choices?(view: RunView | null, before: string[]): Choice[];
  run(context: Context, rest: string): void | Promise<void>;
}
