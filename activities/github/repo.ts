import { repoNamed } from '../../rules/memory/references.js';
import type { Repo } from '../../schemas/memory/work.js';
import type { Git } from '../git/git.js';

/** The host that gh asks. */
export function ghHost(): string {
  return process.env.GH_HOST || 'github.com';
}

/** As gh does, a fork's `upstream` goes before its `origin`. */
export async function remoteRepo(git: Git): Promise<Repo | null> {
  for (const remote of ['upstream', 'origin']) {
    const address = (await git.attempt(['config', '--get', `remote.${remote}.url`])).stdout.trim();
    const repo = address.includes(':') && repoNamed(address, ghHost());
    // A name without a dot is an alias from the user's SSH config.
    if (repo) return repo.host.includes('.') ? repo : { ...repo, host: ghHost() };
  }
  return null;
}
