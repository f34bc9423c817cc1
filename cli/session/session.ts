import type { Key } from 'node:readline';
import { messageOf } from '../../schemas/errors.js';
import type { JournalEvent, Wait } from '../../schemas/events.js';
import { describeWait } from '../../views/status.js';
import type { ClusterFlags } from '../../workers/cluster.js';
import { INTERRUPTED } from '../running/interrupt.js';
import type { Context, Home } from './commands/command.js';
import { completions, interpret } from './commands/index.js';
import { eventLine } from './event-line.js';
import { type Frame, frameOf } from './frame.js';
import { Helm } from './helm.js';
import { linesOf, type StyledLine, span } from './line.js';
import { Prompt } from './prompt.js';
import { Transcript } from './transcript.js';

const NOT_RUNNING = 'No process is running this run. /resume carries it on.';

/** Messages name the shell's commands; here the way out is a slash command. */
function inSessionWords(text: string): string {
  return text.replace(/\bcih (resume|budget|approve|reject)\b/g, '/$1');
}

/** What the session shows, and what its keys do. It knows nothing of the terminal. */
export class Session {
  readonly helm: Helm;
  readonly transcript = new Transcript();
  /** Entered lines whose orders the run has not taken yet. */
  readonly pending: string[] = [];
  /** Settles when they all have had their turn. */
  turns: Promise<void> = Promise.resolve();
  /** Set once the user has asked to leave. */
  exitStatus: number | null = null;
  private readonly prompt: Prompt;
  private readonly context: Context;
  private warned = false;
  private stoodStill = false;
  private toldWait = '';

  constructor(home: Home, cluster: ClusterFlags) {
    const onError = (error: unknown): void => this.complain(error);
    this.helm = new Helm(cluster, { onEvent: (event) => this.tell(event), onError });
    this.prompt = new Prompt(
      (line) => completions(line, this.helm.attached?.view ?? null),
      (line) => this.enter(line),
    );
    const show = (lines: StyledLine[]): void => this.transcript.show(lines);
    this.context = { helm: this.helm, home, show, quit: () => this.leave(0) };
  }

  leave(status: number): void {
    this.exitStatus ??= status;
  }

  /** Takes what the rest of cih prints. A long text, such as a command's help, is shown from its top. */
  hear(text: string): void {
    const lines = linesOf(inSessionWords(text));
    if (this.transcript.below > 0) this.transcript.add(lines);
    else this.transcript.show(lines);
  }

  async look(): Promise<void> {
    const { attached } = this.helm;
    await attached?.look();
    if (this.pending.length > 0 || this.exitStatus !== null) return;

    const still =
      attached?.view?.finished_at === null &&
      this.helm.runner === 'nobody' &&
      !attached.view.wait?.hash;
    this.tellStall(attached?.view?.wait ?? null);
    if (still && !this.stoodStill) this.transcript.add(linesOf(NOT_RUNNING, 'warning'));
    this.stoodStill = still;
  }

  press(key: Key): void {
    const { prompt, transcript, warned } = this;
    const isEmpty = prompt.editor.text === '';
    const upwards = key.name?.endsWith('up') ? 1 : -1;
    this.warned = false;

    if (prompt.isPasting) prompt.press(key);
    else if (key.ctrl && key.name === 'c' && !isEmpty) prompt.clear();
    else if (key.ctrl && (key.name === 'c' || key.name === 'd') && isEmpty) {
      if (this.helm.isDriving && !warned) this.warned = true;
      else this.leave(this.helm.isDriving && key.name === 'c' ? INTERRUPTED : 0);
    } else if (key.name === 'pageup' || key.name === 'pagedown') transcript.scroll(upwards, 'page');
    else if (key.shift && (key.name === 'up' || key.name === 'down'))
      transcript.scroll(upwards, 'row');
    else if (key.name === 'escape' && transcript.below > 0) transcript.below = 0;
    else prompt.press(key);
  }

  frame(width: number, height: number): Frame {
    const { attached, runner } = this.helm;
    const { editor, choices, chosen } = this.prompt;
    const view = attached?.view;
    const scene = view ? { view, runner, activity: attached.activity, now: Date.now() } : null;
    const placeholder =
      view?.finished_at === null
        ? 'Type to steer the agents, or / for commands'
        : '/run starts a run; / lists the commands';

    const input = { text: editor.text, cursor: editor.cursor, placeholder };
    const content = { transcript: this.transcript, scene, input, choices, chosen };
    return frameOf({ ...content, notice: this.notice() }, width, height);
  }

  private notice(): string | null {
    if (this.exitStatus !== null) return 'Saving and leaving; Ctrl-C does not wait';
    if (this.warned) return 'The run is in this process. Again: end its calls, save it and leave';
    return this.pending[0] === undefined ? null : `Working on: ${this.pending[0].slice(0, 200)}`;
  }

  /** A stall has no event. A session that runs the run hears of it from its own watch. */
  private tellStall(wait: Wait | null): void {
    const text = wait?.reason === 'fault' || wait?.reason === 'disk' ? describeWait(wait) : '';
    if (text && text !== this.toldWait && !this.helm.isDriving)
      this.transcript.add(linesOf(inSessionWords(text), 'warning'));
    this.toldWait = text;
  }

  private tell(event: JournalEvent): void {
    if (event.type === 'waiting' && event.wait) this.toldWait = describeWait(event.wait);
    const line = eventLine(event);
    if (!line) return;
    const isAdvice = event.type === 'waiting' || event.type === 'run_finished';
    const reworded = line.map(({ text, tone }) => span(inSessionWords(text), tone));
    this.transcript.add([isAdvice ? reworded : line]);
  }

  private complain(error: unknown): void {
    this.transcript.add(linesOf(`✗ ${inSessionWords(messageOf(error))}`, 'bad'));
  }

  private enter(line: string): void {
    if (!line) return;
    this.transcript.below = 0;
    this.transcript.add([[], [span('› ', 'accent'), span(line, 'strong')]]);
    this.execute(line).catch((error) => this.complain(error));
  }

  private async execute(line: string): Promise<void> {
    const { command, rest } = interpret(line);
    if (!command.acts) return command.run(this.context, rest);

    this.pending.push(line);
    const turn = this.turns.then(async () => {
      this.helm.signal.throwIfAborted();
      await command.run(this.context, rest);
    });
    // What was cut off by leaving stays pending, so that the user is told of it.
    this.turns = turn.then(
      () => void this.pending.shift(),
      () => void (this.helm.signal.aborted || this.pending.shift()),
    );
    await turn;
  }
}
