import { dirname, join } from 'node:path';
import { entrypointFaults } from '../../rules/optimize/entrypoints.js';
import { innerPath, liesIn } from '../../rules/optimize/paths.js';
import { candidatePaths, Problem } from '../../schemas/optimize/problem.js';
import { entryAt } from '../../system/files.js';
import { realPath } from '../../system/paths.js';
import { invalidFile, readYamlFile } from '../user-yaml.js';

async function whyBadCandidate(file: string, typed: string): Promise<string | null> {
  const folder = realPath(dirname(file));
  const path = innerPath(typed);
  if (path === null) return `must be a relative path to a file or folder inside ${folder}`;
  if (path.startsWith('-')) return 'would be taken for an option; rename it';

  const absolute = join(folder, path);
  if (absolute === realPath(file)) return "is the problem's own file, which coders may not see";
  if (!(await entryAt(absolute))) {
    return `is not in ${folder}; put the program to start from there`;
  }
  return realPath(absolute) === absolute
    ? null
    : 'is a link, or lies behind one; use the real thing';
}

/** Reads a `problem.yaml`, and checks it against the folder that holds it. */
export async function readProblem(file: string): Promise<Problem> {
  const { value, lineOf } = await readYamlFile(file, Problem);
  const problems = entrypointFaults(value).map(({ name, cause }) => ({
    line: lineOf(['entrypoints', name]),
    message: `entrypoints.${name} ${cause}`,
  }));

  const typed = candidatePaths(value);
  const paths = typed.map((path) => innerPath(path) ?? path);
  for (const [index, path] of paths.entries()) {
    const overlap = paths
      .slice(0, index)
      .find((other) => liesIn(path, other) || liesIn(other, path));
    const cause = overlap ? `overlaps ${overlap}; name it once` : await whyBadCandidate(file, path);
    if (cause === null) continue;
    problems.push({ line: lineOf(['candidate', index]), message: `candidate ${path} ${cause}` });
  }

  if (problems.length > 0) throw invalidFile(file, problems);
  return { ...value, candidate: Array.isArray(value.candidate) ? paths : paths.join() };
}
