import { writeAtomically } from '../../system/files.js';
import { oneLine } from '../../system/text.js';

const PAUSE_MS = 250;

interface StatusLine {
  show(text: string): void;
  /** Resolves once nothing more will be written. */
  close(): Promise<void>;
}

/** Keeps one line in a file, for whoever watches the run. Writes are throttled. */
export function statusLine(path: string, redact: (text: string) => string): StatusLine {
  let latest = '';
  let timer: NodeJS.Timeout | undefined;
  let writing = Promise.resolve();

  const write = (): void => {
    timer = undefined;
    const line = oneLine(redact(latest));
    writing = writing.then(() => writeAtomically(path, `${line}\n`, 'lazily')).catch(() => {});
  };

  return {
    show(text) {
      if (text.trim() === '') return;
      latest = text;
      timer ??= setTimeout(write, PAUSE_MS);
    },
    close() {
      clearTimeout(timer);
      return writing;
    },
  };
}

const SUBJECTS = ['command', 'pattern', 'file_path', 'path', 'dir_path'];

/** A tool's name, and what it is used on. */
export function toolUse(name: string, input: unknown): string {
  const given = (input ?? {}) as Record<string, unknown>;
  const subject = SUBJECTS.map((key) => given[key]).find((value) => typeof value === 'string');
  return subject ? `${name}: ${subject}` : name;
}
