import { plain } from './text.js';

/** Gets a text without its last line break. */
type Sink = (text: string) => void;

/** A standard stream that a live display can take over, so that nothing is written across it. */
export class Output {
  private sink: Sink | null = null;

  constructor(private readonly stream: NodeJS.WriteStream) {}

  get isTTY(): boolean {
    return this.stream.isTTY;
  }

  write(text: string): void {
    if (this.sink) this.sink(text.replace(/\n$/, ''));
    else this.stream.write(text);
  }

  /** Sends all output to the sink, until the result is called. */
  redirect(sink: Sink): () => void {
    this.sink = sink;
    // Node prints its warnings from a listener, straight to stderr.
    const printers = this.stream === process.stderr ? process.listeners('warning') : [];
    const warn = (warning: Error): void => sink(plain(String(warning)));
    for (const printer of printers) process.off('warning', printer).on('warning', warn);
    return () => {
      this.sink = null;
      for (const printer of printers) process.off('warning', warn).on('warning', printer);
    };
  }
}

export const stdout = new Output(process.stdout);
export const stderr = new Output(process.stderr);

/** Progress, on stderr. */
export function say(text: string): void {
  stderr.write(`${plain(text)}\n`);
}

/** A result, on stdout. */
export function print(text: string): void {
  stdout.write(`${plain(text)}\n`);
}

export function printJson(value: unknown): void {
  // JSON leaves these control characters as they are, and some terminals act on them.
  const text = JSON.stringify(value, null, 2).replace(
    /[\u007f-\u009f]/g,
    (character) => `\\u00${character.charCodeAt(0).toString(16)}`,
  );
  stdout.write(`${text}\n`);
}

/** Whether these streams are all on a terminal that can move its cursor. */
export function isInteractive(...streams: { isTTY?: boolean }[]): boolean {
  return process.env.TERM !== 'dumb' && streams.every((stream) => stream.isTTY);
}

/** A command's result: the value with `--json`, and otherwise the text. */
export function printJsonOrText(json: boolean | undefined, value: unknown, text: string): void {
  if (json) printJson(value);
  else print(text);
}
