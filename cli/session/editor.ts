import { createInterface, type Key } from 'node:readline';
import { PassThrough } from 'node:stream';
import { plain } from '../../system/text.js';

/** Stands for a line break, which would end readline's entry. */
const BREAK = '␤';

/** The text being typed. Node's readline does the editing and the history, away from the screen. */
export class Editor {
  private readonly readline = createInterface({
    input: new PassThrough(),
    terminal: true,
    historySize: 200,
    removeHistoryDuplicates: true,
  });

  constructor(submit: (text: string) => void) {
    this.readline.on('line', (line) => submit(line.replaceAll(BREAK, '\n').trim()));
    // Left alone, Ctrl-Z would freeze the run's worker with the terminal still raw.
    this.readline.on('SIGTSTP', () => {});
  }

  get text(): string {
    return this.readline.line.replaceAll(BREAK, '\n');
  }

  get cursor(): number {
    return this.readline.cursor;
  }

  press(key: Key): void {
    const isText = key.sequence && !key.ctrl && !key.meta && plain(key.sequence) === key.sequence;
    this.readline.write(isText ? key.sequence : undefined, key);
  }

  newLine(): void {
    this.readline.write(BREAK);
  }

  /** Moves the cursor a line up or down. False if there is no such line. */
  moveLine(by: -1 | 1): boolean {
    const above = this.text.slice(0, this.cursor).split('\n');
    const lines = this.text.split('\n');
    const row = above.length - 1 + by;
    const line = lines[row];
    if (line === undefined) return false;

    const start = lines.slice(0, row).reduce((sum, each) => sum + each.length + 1, 0);
    const column = [...(above.at(-1) ?? '')].length;
    Object.assign(this.readline, { cursor: start + [...line].slice(0, column).join('').length });
    return true;
  }

  paste(text: string): void {
    const safe = plain(text.replace(/\r\n?/g, '\n')).replace(/\n+$/, '');
    this.readline.write(safe.replaceAll('\n', BREAK).replaceAll('\t', '  '));
  }

  replace(text: string): void {
    this.press({ ctrl: true, name: 'e' });
    this.press({ ctrl: true, name: 'u' });
    this.paste(text);
  }
}
