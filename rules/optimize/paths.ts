import { candidatePaths, type Problem } from '../../schemas/optimize/problem.js';

export function liesIn(path: string, outer: string): boolean {
  return path === outer || path.startsWith(`${outer}/`);
}

export function isOfCandidate(problem: Pick<Problem, 'candidate'>, path: string): boolean {
  return candidatePaths(problem).some((outer) => liesIn(path, outer));
}

/** A relative path without `./` and doubled slashes; null if it does not lead into its folder. */
export function innerPath(path: string): string | null {
  const parts = path.split('/').filter((part) => part !== '' && part !== '.');
  const escapes = path.startsWith('/') || parts.some((part) => /^(\.\.|\.git)$/i.test(part));
  return escapes || parts.length === 0 || /\p{Cc}/u.test(path) ? null : parts.join('/');
}
