import type { GivenSettings } from '../../client/options.js';
import type { Wait } from '../../schemas/events.js';
import type { TeamEnd } from '../../schemas/improve/events.js';
import type { Decision } from '../../schemas/orders.js';
import type { RunView } from '../../schemas/view.js';
import type { Span, StyledLine } from '../session/span.js';
import type { StatusLines } from '../session/status-lines.js';

/** A line of the dashboard: a team, a coder, or the run itself. */
export interface Row {
  name: string;
  stage: string;
  title: string;
  since: string;
  /** These two are set once it has ended. */
  end?: TeamEnd;
  until?: string;
  /** What its agent last did. */
  doing?: string | undefined;
}

/** A word that can be typed in the session. */
export interface Choice {
  word: string;
  about: string;
}

/** Commits in the run's clone. */
export interface DiffRange {
  about: string;
  from: string;
  to: string;
}

/** What `/diff` can show. */
export interface DiffTargets {
  /** What an argument names, for an error message. */
  noun: string;
  named: (Choice & DiffRange)[];
  /** Found by the start of their last commit. */
  landed: DiffRange[];
  /** Shown when there is no argument. */
  whole: DiffRange | null;
}

/** What differs by job in the commands and the session. */
export interface CliJob<View extends RunView> {
  demo: {
    label: string;
    /** `folder` is the demo's own, for a repo. */
    settings(folder: string, state_dir: string): Promise<GivenSettings>;
  };

  /** False while a run has no result to summarize. By default, that is if it failed before its first iteration. */
  hasResult?(view: View): boolean;
  /** Where the result is, for the status. */
  resultLines?(view: View, stateDir: string, resumeCommand: string): string[];
  /** For `cih ledger`. With `negative`, only what was tried and failed. */
  ledger?(view: View, negative: boolean): { byId: Record<string, unknown>; text: string };

  /** For a job that waits for a person's decisions. */
  checkpoints?: {
    /** Prints what the person is to read now, if anything. With `aside` it goes to stderr. */
    print(stateDir: string, view: View, aside: boolean | undefined): Promise<void>;
    /** Shows the proposed change in the session. */
    showDiff(stateDir: string, view: View, show: (lines: StyledLine[]) => void): Promise<void>;
    /** Null if the person leaves it for later. */
    ask(wait: Wait): Promise<Decision | null>;
    /** Why the last approval could not be carried out. */
    refusal(view: View): string | null;
  };

  rows(view: View, activity: StatusLines): Row[];
  /** The result so far, for the status bar. */
  headline?(view: View): Span | null;
  plannedIterations?(view: View): number | null;
  focusAreas?(view: View): string[];
  /** For `/ledger`, in place of the text of `cih ledger`. */
  styledLedger?(view: View): StyledLine[];
  /** The teams or coders that `/cancel` can name. */
  cancellable?(view: View): Choice[];
  diffTargets?(view: View): DiffTargets;
}
