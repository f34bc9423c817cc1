import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export function findProgram(program: string) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return folders.map((folder) => join(folder, program)).find((file) => existsSync(file));
}

/** For `describe.runIf`: a test that needs another tool is skipped without it, except in CI. */
export function needs(...programs: string[]) {
  return Boolean(process.env.CI) || programs.every((program) => findProgram(program));
}
