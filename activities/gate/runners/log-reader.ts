import { createReadStream, statSync } from 'node:fs';
import { Lines } from '../../process/output.js';

/** Follows a growing file. Each call reads the lines added since, and says whether it grew. */
export function logReader(path: string, onLine: (line: string) => void): () => Promise<boolean> {
  const lines = new Lines(onLine);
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
