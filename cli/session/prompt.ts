import type { Key } from 'node:readline';
import type { Choice } from '../jobs/job.js';
import { Editor } from './editor.js';

/** Shift-Enter, in the terminals that tell it from Enter. */
const SHIFT_ENTER = '\u001b[13;2u';

/** The typed text, with its menu of completions. */
export class Prompt {
  readonly editor: Editor;
  choices: Choice[] = [];
  chosen = 0;
  private moved = false;
  private pasted: string | null = null;

  constructor(
    private readonly complete: (line: string) => Choice[],
    submit: (line: string) => void,
  ) {
    this.editor = new Editor(submit);
  }

  /** While this holds, a key is text, whatever it would mean if it were typed. */
  get isPasting(): boolean {
    return this.pasted !== null;
  }

  press(key: Key): void {
    if (this.paste(key)) return;
    const { editor, choices } = this;
    const isArrow = key.name === 'up' || key.name === 'down';

    if (isArrow && choices.length > 0) {
      this.chosen = (this.chosen + (key.name === 'up' ? choices.length - 1 : 1)) % choices.length;
      this.moved = true;
      return;
    }

    if (isArrow && editor.moveLine(key.name === 'up' ? -1 : 1)) return;

    const isEnter = key.name === 'return' || key.name === 'enter';
    if ((isEnter && key.meta) || key.sequence === SHIFT_ENTER) editor.newLine();
    else if (isEnter && editor.text[editor.cursor - 1] === '\\') {
      editor.press({ name: 'backspace' });
      editor.newLine();
    } else if (key.name === 'tab') this.accept();
    else if (key.name === 'escape') editor.replace('');
    else if (key.name === 'return' && this.entersChoice()) this.accept();
    else editor.press(key);

    // A line from the history opens no menu, so that the arrows go on through the history.
    const offers = !isArrow && editor.cursor === editor.text.length;
    this.offer(offers ? this.complete(editor.text) : []);
  }

  clear(): void {
    this.editor.replace('');
    this.offer([]);
  }

  private offer(choices: Choice[]): void {
    this.choices = choices;
    this.chosen = 0;
    this.moved = false;
  }

  /** Enter fills in a choice that was moved to or a command's name; it never runs a guess. */
  private entersChoice(): boolean {
    const choice = this.choices[this.chosen];
    if (!choice || choice.word === this.editor.text) return false;
    return this.moved || !this.editor.text.includes(' ');
  }

  private accept(): void {
    const choice = this.choices[this.chosen];
    if (choice) this.editor.replace(`${this.editor.text.replace(/\S*$/, '')}${choice.word} `);
  }

  private paste(key: Key): boolean {
    if (this.pasted === null) {
      if (key.name === 'paste-start') this.pasted = '';
      return this.isPasting;
    }
    if (key.name === 'paste-end') {
      this.editor.paste(this.pasted);
      this.pasted = null;
      this.offer([]);
    } else {
      this.pasted += key.sequence ?? '';
    }
    return true;
  }
}
