// What may change behaviour though no changed statement shows it.
import { notLoaded } from '../../rules/gate/coverage.js';
import { flag } from '../../rules/gate/flags.js';
import { clip } from '../../rules/text.js';
import type { Flag } from '../../schemas/verdict.js';
import { redactorFor } from '../sandbox/redact.js';
import type { ProofInput } from './proofs/prover.js';

const MOST_IMPORTS = 50;

/** The edited modules that no test loads, and that cannot be shown to load without one. */
async function unloadable({ suite, change, green }: ProofInput): Promise<string[]> {
  const files = notLoaded(change.files, green.run);
  // To import a script is to run it, which nobody asked for.
  const tried = files
    .filter(({ analysis }) => suite.tools.loadErrors && !analysis?.isScript)
    .map(({ path }) => path)
    .slice(0, MOST_IMPORTS);
  const errors =
    tried.length === 0
      ? {}
      : await suite.at(green.commit, async (checkout, tools) =>
          tools.loadErrors?.(tried, checkout),
        );

  return files.flatMap(({ path }) => {
    if (!tried.includes(path)) return `${path} (no test loads it, so it may no longer import)`;
    const error = errors?.[path] && redactorFor(suite.project)(errors[path]);
    return error ? `${path} (no test loads it, and importing it fails: ${clip(error, 200)})` : [];
  });
}

export async function hiddenChangeFlags(input: ProofInput): Promise<Flag[]> {
  const { sideEffects } = input.change.analysis;
  return flag('may-change-behaviour', [...sideEffects, ...(await unloadable(input))]);
}
