// What `go test` and `cargo test` have in common: cih takes the command apart, and reads what it prints.
import { CannotRun } from '../cannot-run.js';
import { JUNIT_FOLDER_VARIABLE } from './junit/reports.js';
import { LONGEST_MESSAGE } from './reported.js';

const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\([^)]*\)|\\.|\S)+/g;

/**
 * `call` captures all up to the tool's name, and then the arguments, whose words keep their quotes.
 * Null unless the command ends in that call.
 */
export function finalCall(command: string, call: RegExp): { tool: string; words: string[] } | null {
  const [, tool, rest = ''] = call.exec(command.trim()) ?? [];
  const words = rest.match(WORD) ?? [];
  const goesOn = words.some((word) => /^([|&;<>]|\d>)|;$/.test(word));
  return tool === undefined || goesOn ? null : { tool, words };
}

/** One that writes JUnit XML is left to that runner. */
export function isPlainCall(command: string, parse: (command: string) => unknown): boolean {
  return !command.includes(JUNIT_FOLDER_VARIABLE) && parse(command) !== null;
}

export function notAPlainCall(call: string): CannotRun {
  return new CannotRun(
    `test_command must end in a plain call of "${call}"; or have it write JUnit XML and set tdd_adapter to junit`,
  );
}

/** Stops growing once it is long enough for a message. */
export function extended(text: string, more: string): string {
  return text.length < LONGEST_MESSAGE ? text + more.slice(0, LONGEST_MESSAGE) : text;
}
