import { Git } from '../../activities/git/git.js';
import { inspectTarget } from '../../activities/git/index.js';
import { Gh } from '../../activities/github/gh.js';
import { ghHost, remoteRepo } from '../../activities/github/repo.js';
import { commitHistory } from '../../activities/memory/commits.js';
import { type PullChoice, pullHistory } from '../../activities/memory/pulls.js';
import type { Scope } from '../../activities/process/scope.js';
import { repoNamed } from '../../rules/memory/references.js';
import { BadInput } from '../../schemas/errors.js';
import type { History, Repo } from '../../schemas/memory/work.js';
import { say } from '../../system/terminal.js';

export interface SourceFlags {
  pr?: string[];
  since?: string;
  fromGit?: string;
  repo?: string;
}

export type Source = { repo: Repo | null } & ({ range: string } | PullChoice);

function choiceOf({ pr, since, fromGit }: SourceFlags): { range: string } | PullChoice {
  if ([pr, since, fromGit].filter((flag) => flag !== undefined).length !== 1) {
    throw new BadInput('give exactly one of --pr N, --since HOURS and --from-git RANGE');
  }
  if (fromGit !== undefined) return { range: fromGit };
  if (pr) {
    const bad = pr.find((number) => !/^#?[1-9]\d{0,8}$/.test(number));
    if (bad === undefined) return { numbers: pr.map((number) => Number(number.replace('#', ''))) };
    throw new BadInput(`--pr must be the number of a pull request, got "${bad}"`);
  }
  const sinceHours = Number(since?.replace(/h$/, ''));
  if (sinceHours > 0 && Number.isFinite(sinceHours)) return { sinceHours };
  throw new BadInput(`--since must be a number of hours above 0, got "${since}"`);
}

async function repoOf(named: string | undefined, git: Git): Promise<Repo | null> {
  if (named === undefined) return remoteRepo(git);
  const repo = /^[\w.-]+\/[\w.-]+$/.test(named) && repoNamed(named, ghHost());
  if (repo) return repo;
  throw new BadInput(`--repo must be OWNER/NAME, got "${named}"; GH_HOST names another host`);
}

export async function sourceOf(flags: SourceFlags, target: string): Promise<Source> {
  const choice = choiceOf(flags);
  return { ...choice, repo: await repoOf(flags.repo, new Git('target', target, null)) };
}

export async function readHistory(source: Source, target: string, scope: Scope): Promise<History> {
  if ('range' in source) {
    const { root } = (await inspectTarget(target)).target;
    const git = new Git('target', root, null, { signal: scope.signal });
    return commitHistory(git, source.range, source.repo);
  }
  const gh = await Gh.find(scope, say, 'use --from-git RANGE');
  if (source.repo) return pullHistory(gh, source.repo, source);
  throw new BadInput(
    `${target} has no remote on GitHub; give --repo OWNER/NAME, or use --from-git RANGE`,
  );
}
