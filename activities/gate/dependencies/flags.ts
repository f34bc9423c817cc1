import { differences, needingReview } from '../../../rules/gate/dependencies.js';
import { fileFlags, flag } from '../../../rules/gate/flags.js';
import { isProgram } from '../../../rules/gate/paths.js';
import type { Flag } from '../../../schemas/verdict.js';
import type { ProofInput } from '../proofs/prover.js';
import { describe, pinsLast } from './change.js';
import { installersOf, lostInterface, mergedManifest } from './settings.js';

/**
 * As `fileFlags`, but a manifest is flagged for its entries, and not as runner settings if only those
 * or its description changed. Where the new versions are the very thing that is proven, they need no flag.
 */
export async function flagsForFiles(
  { suite, change, dependencies }: ProofInput,
  provesDependencies: boolean,
): Promise<Flag[]> {
  const { declared, unchecked } = dependencies;
  const changed = pinsLast(differences(declared));
  const explained = new Set<string>();
  const lost: string[] = [];
  for (const { path, kind } of change.files) {
    const names = installersOf(suite, path).map(({ file }) => file);
    const isExplained =
      kind === 'settings'
        ? (await mergedManifest(suite, change, path))?.isHeads
        : !isProgram(path) && changed.some(({ file }) => names.includes(file));
    if (isExplained) explained.add(path);
    if (kind === 'settings') lost.push(...(await lostInterface(suite, change, path)));
  }

  const isGone = (entry: (typeof changed)[number]): boolean => !declared.after.includes(entry);
  const subjects = provesDependencies
    ? [...pinsLast(needingReview(declared)).map(describe), ...unchecked.map(({ why }) => why)]
    : changed.map((entry) => `${describe(entry)}${isGone(entry) ? ' (removed)' : ''}`);
  const others = fileFlags(change.files.filter(({ path }) => !explained.has(path)));
  return [...others, ...flag('dependencies-changed', subjects), ...flag('interface-changed', lost)];
}
