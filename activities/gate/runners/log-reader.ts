import { createReadStream, statSync } from 'node:fs';
import { jsonOrNull } from '../../../rules/or-else.js';
import { Lines } from '../../process/output.js';

/** Follows a growing file of JSON lines. Each call reads what was added, and says whether it grew. */
export function logReader<T>(path: string, onEntry: (entry: T) => void): () => Promise<boolean> {
  const lines = new Lines((line) => {
    // A process may be killed in the middle of a line.
    const entry = jsonOrNull<T>(line);
    if (entry) onEntry(entry);
  });
  let offset = 0;

  return async () => {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) <= offset) return false;
    for await (const chunk of createReadStream(path, { start: offset })) {
      offset += chunk.length;
      lines.add(chunk);
    }
    return true;
  };
}
