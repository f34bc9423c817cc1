import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { commandFrom } from '../../rules/optimize/entrypoints.js';
import { innerPath, isOfCandidate } from '../../rules/optimize/paths.js';
import { shellWord } from '../../rules/text.js';
import type { Problem } from '../../schemas/optimize/problem.js';

const ASSIGNMENTS = String.raw`\s*(?:\w+=\S*\s+)*`;
const INTERPRETER = String.raw`(?:\S*/)?(?:python[\d.]*|node|(?:ba|da|z)?sh|ruby|perl|uv run)\s+(?:-[a-zA-Z]\s+)*`;
const PATH = String.raw`[\w.][\w./-]*(?=[\s;]|$)`;

/** As in the shell, a program is a path only if it has a slash. */
const PROGRAM = new RegExp(String.raw`^(${ASSIGNMENTS})(?=\S*/)(${PATH})`);
const SCRIPT = new RegExp(`^(${ASSIGNMENTS}${INTERPRETER})(${PATH})`);

/**
 * A coder runs in a folder that holds only the champion. So a program or script that its command
 * starts by a relative path is looked for in `folders`, and made absolute.
 */
export function commandToRun(typed: string, problem: Problem, folders: string[]): string {
  const absolute = (whole: string, before: string, path: string): string => {
    if (isOfCandidate(problem, innerPath(path) ?? path)) return whole;
    const found = folders
      .map((folder) => resolve(folder, path))
      .find((file) => existsSync(file) && statSync(file).isFile());
    return found ? `${before}${shellWord(found)}` : whole;
  };
  return commandFrom(typed, {}).replace(SCRIPT, absolute).replace(PROGRAM, absolute);
}
