import { listSome } from '../../rules/text.js';
import { launchCheck } from '../gate/check.js';
import { launch, outputTail } from '../gate/launch.js';
import type { CombinedSuite } from '../gate/suites/combined.js';

export interface Failure {
  /** A few words, with no path of this machine in them. */
  cause: string;
  output: string;
}

const NOT_INSTALLED =
  /: (command )?not found$|No module named '?[\w-]+'?$|npx canceled due to missing packages|could not determine executable/m;
const OFFLINE =
  /Could not resolve (host|proxy)|ENOTFOUND|EAI_AGAIN|Network is unreachable|failure in name resolution|unable to access 'http/i;

export function causeIn(output: string, otherwise: string): string {
  if (NOT_INSTALLED.test(output)) return 'it is not installed';
  return OFFLINE.test(output) ? 'it needs the network' : otherwise;
}

/** Runs a check as the gate would. Null if it passes, and leaves the files as they were. */
export function tryCheck(
  suite: CombinedSuite,
  commit: string,
  command: string,
): Promise<Failure | null> {
  const timeoutSeconds = suite.project.settings.test_timeout;
  return suite.at(commit, async (checkout, env) => {
    const result = await launchCheck(checkout, { command, base: commit }, env);
    const output = outputTail(result, 1200).replaceAll(`${checkout.root}/`, '');
    if (result.ending === 'timeout')
      return { cause: 'it does not end within test_timeout', output };

    const argv = ['git', 'diff', '--name-only', '--ignore-submodules', 'HEAD'];
    const edited = (await launch(checkout, { argv, timeoutSeconds })).stdout.trim();
    if (edited) return { cause: 'it rewrites files', output: listSome(edited.split('\n')) };
    if (result.exitCode === 0) return null;
    const otherwise = result.exitCode === 127 ? 'it is not installed' : 'it fails already';
    return { cause: causeIn(output, otherwise), output };
  });
}
