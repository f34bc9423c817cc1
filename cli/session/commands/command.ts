import type { RunView } from '../../../schemas/view.js';
import type { Helm } from '../helm.js';
import type { StyledLine } from '../line.js';

export interface Choice {
  word: string;
  about: string;
}

/** The state folder or repo that the session was opened on, if one was named. */
export interface Home {
  state_dir?: string;
  target_repo?: string;
}

export interface Context {
  helm: Helm;
  home: Home;
  show(lines: StyledLine[]): void;
  quit(): void;
}

export interface SlashCommand {
  name: string;
  /** Its arguments, as /help shows them. */
  usage?: string;
  about: string;
  /** Set if it changes the run. Those take their turns in the order of typing; the rest do not wait. */
  acts?: true;
  /** What may come after these words. */
  choices?(view: RunView | null, before: string[]): Choice[];
  run(context: Context, rest: string): void | Promise<void>;
}
