import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Files of about 2 kB, fifty to a folder. */
export function writeManyFiles(repo: string, count: number): void {
  for (let n = 0; n < count; n++) {
    const folder = join(repo, `d${Math.floor(n / 50)}`);
    if (n % 50 === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `f${n}`), `line ${n}\n`.repeat(200));
  }
}
