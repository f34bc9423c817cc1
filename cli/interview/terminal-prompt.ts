import { createInterface } from 'node:readline';
import { say } from '../../system/terminal.js';
import type { Interviewee } from './interview.js';

/** The person ended the input, or pressed Ctrl-C. */
export class PromptAborted extends Error {}

export function atTerminal(): Interviewee & { close(): void } {
  const reader = createInterface({ input: process.stdin, output: process.stderr, prompt: '> ' });
  const lines = reader[Symbol.asyncIterator]();
  reader.on('SIGINT', () => reader.close());

  return {
    tell: say,
    close: () => reader.close(),
    async ask(question) {
      say(`\n${question}`);
      reader.prompt();
      const line = await lines.next();
      if (line.done) throw new PromptAborted();
      return line.value;
    },
  };
}
