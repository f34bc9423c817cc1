// What may change behaviour though no changed statement shows it.
import { notLoaded } from '../../rules/gate/coverage.js';
import { flag } from '../../rules/gate/flags.js';
import { mayRun } from '../../rules/gate/suites/scope.js';
import { clip } from '../../rules/text.js';
import type { Flag } from '../../schemas/verdict.js';
import { redactorFor } from '../sandbox/redact.js';
import type { ProofInput } from './proofs/prover.js';

const MOST_IMPORTS = 50;

/** The edited modules that no test loads, and that cannot be shown to load without one. */
async function unloadable({ suite, change, green }: ProofInput): Promise<string[]> {
  const files = notLoaded(change.files, green.run);
  // To import a script is to run it, which nobody asked for.
  const loadable = files.filter(({ analysis }) => !analysis?.isScript).map(({ path }) => path);
  const tried: string[] = [];
  const errors: Record<string, string> = {};
  for (const each of suite.active.filter(({ tools }) => tools.loadErrors)) {
    const paths = loadable
      .filter(
        (path) =>
          each.isCode(path) && !tried.includes(path) && mayRun(each.spec, path, suite.specs),
      )
      .slice(0, MOST_IMPORTS);
    if (paths.length === 0) continue;
    tried.push(...paths);
    const found = each.at(green.commit, async (checkout, tools) =>
      tools.loadErrors?.(paths, checkout),
    );
    Object.assign(errors, await found);
  }

  return files.flatMap(({ path }) => {
    if (!tried.includes(path)) return `${path} (no test loads it, so it may no longer import)`;
    const error = errors[path] && redactorFor(suite.project)(errors[path]);
    return error ? `${path} (no test loads it, and importing it fails: ${clip(error, 200)})` : [];
  });
}

export async function hiddenChangeFlags(input: ProofInput): Promise<Flag[]> {
  const { sideEffects } = input.change.analysis;
  return flag('may-change-behaviour', [...sideEffects, ...(await unloadable(input))]);
}
