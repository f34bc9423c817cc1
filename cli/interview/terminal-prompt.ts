import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { say } from '../../system/terminal.js';
import type { Interviewee } from './interview.js';

/** Lines that come closer together than this were pasted. */
const PASTE_GAP_MS = 50;

/** The person ended the input, or pressed Ctrl-C. */
export class PromptAborted extends Error {}

export interface TerminalPrompt extends Interviewee {
  /** An answer, with the lines that were pasted after it. */
  withRest(answer: string): Promise<string>;
  close(): void;
}

export function atTerminal(): TerminalPrompt {
  const reader = createInterface({ input: process.stdin, output: process.stderr, prompt: '> ' });
  const lines = reader[Symbol.asyncIterator]();
  reader.on('SIGINT', () => reader.close());
  let next = lines.next();

  async function take(): Promise<string> {
    const line = await next;
    if (line.done) throw new PromptAborted();
    next = lines.next();
    return line.value;
  }

  return {
    tell: say,
    close: () => reader.close(),
    ask(question) {
      say(`\n${question}`);
      reader.prompt();
      return take();
    },
    async withRest(answer) {
      const all = [answer];
      while ((await Promise.race([next, sleep(PASTE_GAP_MS)])) || reader.line)
        all.push(await take());
      return all.join('\n').trim();
    },
  };
}
