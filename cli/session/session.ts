import type { Key } from 'node:readline';
import { isDeepStrictEqual } from 'node:util';
import { BadInput, messageOf } from '../../schemas/errors.js';
import type { JournalEvent, Wait } from '../../schemas/events.js';
import type { RunView } from '../../schemas/view.js';
import { describeWait } from '../../views/wait.js';
import type { ClusterFlags } from '../../workers/cluster.js';
import { INTERRUPTED } from '../running/interrupt.js';
import { AttachedRun } from './attached-run.js';
import type { Context, RunLocation } from './commands/command.js';
import { completions, interpret } from './commands/index.js';
import { eventLine } from './event-line.js';
import { type Frame, frameOf } from './frame.js';
import { Prompt } from './prompt.js';
import { linesOf, span } from './span.js';
import { Transcript } from './transcript.js';

const NOT_RUNNING = 'No process is running this run. /resume continues it.';
const OFFER =
  'Enter rejects what waits, with that as the feedback. Esc clears it; /approve approves, and /steer gives a directive.';

/** Messages, stored ones too, name shell commands. The session shows its own in their place. */
function withSlashCommands(text: string): string {
  return text.replace(/\bcih (?=(resume|budget|approve|reject)\b)/g, '/');
}

function placeholderFor(view: RunView | null | undefined): string {
  if (view?.finished_at !== null) return '/run starts a run; / lists the commands';
  return view.wait?.hash
    ? '/approve, or type what should be different'
    : 'Type to steer the agents, or / for commands';
}

/** What the session shows, and what its keys do. It knows nothing of the terminal. */
export class Session {
  run: AttachedRun | null = null;
  readonly transcript = new Transcript();
  /** Entered lines whose orders the run has not taken yet. */
  readonly pending: string[] = [];
  /** Settles when all of those are done. */
  queue: Promise<void> = Promise.resolve();
  /** Set once the user has asked to leave. */
  exitStatus: number | null = null;
  private readonly aborter = new AbortController();
  private readonly prompt: Prompt;
  private readonly context: Context;
  private warned = false;
  private wasIdle = false;
  private shownCheckpoint: string | undefined;
  private shownWait: Wait | null = null;

  constructor(
    location: RunLocation,
    private readonly cluster: ClusterFlags,
  ) {
    this.prompt = new Prompt(
      (line) => completions(line, this.run?.view ?? null),
      (line) => this.enter(line),
    );
    this.context = {
      location,
      signal: this.aborter.signal,
      requireRun: () => {
        if (this.run) return this.run;
        throw new BadInput('there is no run yet; start one with /run');
      },
      attach: (stateDir) => this.attach(stateDir),
      show: (lines) => this.transcript.show(lines),
      quit: () => this.leave(0),
    };
  }

  private get isDriving(): boolean {
    return this.run?.controller.isDriving ?? false;
  }

  async attach(stateDir: string): Promise<AttachedRun> {
    if (this.run?.stateDir !== stateDir) {
      if (this.isDriving)
        throw new BadInput('this session is running another run; /stop that first');
      const options = { ...this.cluster, signal: this.aborter.signal };
      this.run = new AttachedRun(stateDir, options, this.showEvent, this.showError);
    }
    await this.run.poll();
    return this.run;
  }

  leave(status: number): void {
    this.exitStatus ??= status;
  }

  /** Aborts the pending commands, and whatever this process runs. The run stays saved. */
  async close(): Promise<void> {
    this.aborter.abort();
    await this.run?.controller.release();
  }

  /** Shows what the rest of cih prints. A long text, such as a command's help, is shown from its top. */
  showOutput(text: string): void {
    const lines = linesOf(withSlashCommands(text));
    if (this.transcript.below > 0) this.transcript.add(lines);
    else this.transcript.show(lines);
  }

  async poll(): Promise<void> {
    const { run } = this;
    await run?.poll();
    if (this.pending.length > 0 || this.exitStatus !== null) return;

    const idle = run?.view?.finished_at === null && run.owner === 'nobody' && !run.view.wait?.hash;
    this.showStall(run?.view?.wait ?? null);
    if (idle && !this.wasIdle) this.transcript.add(linesOf(NOT_RUNNING, 'warning'));
    this.wasIdle = idle;

    const checkpoint = run?.view?.wait?.hash;
    const isNew = checkpoint !== this.shownCheckpoint;
    this.shownCheckpoint = checkpoint;
    if (checkpoint && isNew) await this.execute('/status').catch(this.showError);
  }

  press(key: Key): void {
    const { prompt, transcript, warned } = this;
    const isEmpty = prompt.editor.text === '';
    const upwards = key.name?.endsWith('up') ? 1 : -1;
    this.warned = false;

    if (prompt.isPasting) prompt.press(key);
    else if (key.ctrl && key.name === 'c' && !isEmpty) prompt.clear();
    else if (key.ctrl && (key.name === 'c' || key.name === 'd') && isEmpty) {
      if (this.isDriving && !warned) this.warned = true;
      else this.leave(this.isDriving && key.name === 'c' ? INTERRUPTED : 0);
    } else if (key.name === 'pageup' || key.name === 'pagedown') transcript.scroll(upwards, 'page');
    else if (key.shift && (key.name === 'up' || key.name === 'down'))
      transcript.scroll(upwards, 'row');
    else if (key.name === 'escape' && transcript.below > 0) transcript.below = 0;
    else prompt.press(key);
  }

  frame(width: number, height: number): Frame {
    const { run } = this;
    const { editor, choices, chosen } = this.prompt;
    const view = run?.view;
    const dashboard = view
      ? { view, owner: run.owner, activity: run.activity, now: Date.now() }
      : null;
    const input = { text: editor.text, cursor: editor.cursor, placeholder: placeholderFor(view) };
    const content = { transcript: this.transcript, dashboard, input, choices, chosen };
    return frameOf({ ...content, notice: this.notice() }, width, height);
  }

  private notice(): string | null {
    if (this.exitStatus !== null) return 'Saving and leaving; Ctrl-C does not wait';
    if (this.warned) return 'The run is in this process. Again: end its calls, save it and leave';
    return this.pending[0] === undefined ? null : `Working on: ${this.pending[0].slice(0, 200)}`;
  }

  /** A stall has no event. If this process runs the run, its `StallWatch` announces it. */
  private showStall(wait: Wait | null): void {
    const isNew = !isDeepStrictEqual(wait, this.shownWait);
    if ((wait?.reason === 'fault' || wait?.reason === 'disk') && isNew && !this.isDriving)
      this.transcript.add(linesOf(withSlashCommands(describeWait(wait)), 'warning'));
    this.shownWait = wait;
  }

  private readonly showEvent = (event: JournalEvent): void => {
    if (event.type === 'waiting' && event.wait) this.shownWait = event.wait;
    const line = eventLine(event);
    if (!line) return;
    const isAdvice = event.type === 'waiting' || event.type === 'run_finished';
    const reworded = line.map(({ text, tone }) => span(withSlashCommands(text), tone));
    this.transcript.add([isAdvice ? reworded : line]);
  };

  private readonly showError = (error: unknown): void => {
    this.transcript.add(linesOf(`✗ ${withSlashCommands(messageOf(error))}`, 'bad'));
  };

  private enter(line: string): void {
    if (!line) return;
    this.transcript.below = 0;
    const echo = line
      .split('\n')
      .map((text, at) => [span(at ? '  ' : '› ', 'accent'), span(text, 'strong')]);
    this.transcript.add([[], ...echo]);
    if (this.run?.view?.wait?.hash && !line.startsWith('/')) this.offerAsFeedback(line);
    else this.execute(line).catch(this.showError);
  }

  /** No agent is at work at a checkpoint, so plain text is more likely feedback than a directive. */
  private offerAsFeedback(text: string): void {
    this.transcript.add(linesOf(OFFER, 'warning'));
    this.prompt.editor.replace(`/reject ${text}`);
  }

  private async execute(line: string): Promise<void> {
    const { command, rest } = interpret(line);
    if (!command.changesRun) return command.run(this.context, rest);

    this.pending.push(line);
    const done = this.queue.then(async () => {
      this.aborter.signal.throwIfAborted();
      await command.run(this.context, rest);
    });
    // What was cut off by leaving stays pending, so that the user is told of it.
    this.queue = done.then(
      () => void this.pending.shift(),
      () => void (this.aborter.signal.aborted || this.pending.shift()),
    );
    await done;
  }
}
