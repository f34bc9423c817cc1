import type { Charter } from '../../schemas/improve/answers.js';
import { isChangelog, isTest, namedBy, namesIn, segments } from '../areas/paths.js';

/** True for the same file, or for a folder and what lies in it. */
function overlap(a: string, b: string): boolean {
  const other = segments(b);
  return segments(a).every((part, index) => index >= other.length || other[index] === part);
}

/** Under the other proofs, a team that names a test file rewrites or removes tests in it. */
function onlyAddsTests({ proof = 'fix' }: Charter): boolean {
  return proof === 'fix' || proof === 'tests';
}

/** The first file that both charters name. */
export function commonFile(
  a: Charter,
  b: Charter,
  counts = (_: string) => true,
): string | undefined {
  const theirs = b.impact_manifest.intended_files;
  return a.impact_manifest.intended_files.find(
    (file) => counts(file) && theirs.some((their) => counts(their) && overlap(file, their)),
  );
}

/** The first file that two teams cannot change at once. The merge queue joins what both only add. */
export function contestedFile(a: Charter, b: Charter): string | undefined {
  const bothAdd = onlyAddsTests(a) && onlyAddsTests(b);
  return commonFile(a, b, (file) => !isChangelog(file) && !(bothAdd && isTest(file)));
}

/** Whether a charter changes the file or module that an opportunity's scope names. */
export function touches({ impact_manifest }: Charter, scope: string): boolean {
  const names = namesIn(scope).filter((name) => segments(name).length > 0);
  const isNamed = namedBy(names);
  return impact_manifest.intended_files.some(
    (file) => isNamed(file) || names.some((name) => overlap(name, file)),
  );
}
