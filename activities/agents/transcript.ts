import { appendFileSync } from 'node:fs';

const LARGEST_TRANSCRIPT = 16 * 1024 * 1024;

/** Writes lines as they come, so that a killed call leaves its transcript too. */
export function transcriber(path: string): (line: string) => void {
  let remaining = LARGEST_TRANSCRIPT;

  return (line) => {
    if (remaining <= 0) return;
    const kept = line.slice(0, remaining);
    remaining -= line.length + 1;
    try {
      appendFileSync(path, remaining > 0 ? `${kept}\n` : `${kept}\n[the transcript is cut here]\n`);
    } catch {
      // This runs in a stream's handler. A full disk is reported when the reply is stored.
      remaining = 0;
    }
  };
}
