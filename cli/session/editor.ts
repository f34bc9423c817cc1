import { createInterface, type Key } from 'node:readline';
import { PassThrough } from 'node:stream';
import { plain } from '../../system/text.js';

/** Stands for a pasted line break, so that a paste stays one entry and sends nothing by itself. */
const BREAK = '↵';

/** The line being typed. Node's readline does the editing and the history, away from the screen. */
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
    return this.readline.line;
  }

  get cursor(): number {
    return this.readline.cursor;
  }

  press(key: Key): void {
    const isText = key.sequence && !key.ctrl && !key.meta && plain(key.sequence) === key.sequence;
    this.readline.write(isText ? key.sequence : undefined, key);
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
