import type { Command } from 'commander';
import { count } from '../rules/text.js';
import { stateHome } from '../system/paths.js';
import { print, printJson } from '../system/terminal.js';
import { whyKept } from './disk/keep.js';
import { type ListedRun, listed, listingLines, sizeText, totalBytes } from './disk/listing.js';
import { addRepoFilterOptions, filterByRepo, type RepoFilterFlags } from './disk/repo-filter.js';
import { readRunFolders } from './disk/run-folders.js';

async function listRuns(flags: RepoFilterFlags): Promise<void> {
  const all = await readRunFolders();
  const runs: ListedRun[] = [];
  for (const run of await filterByRepo(all, flags)) runs.push(listed(run, await whyKept(run, all)));
  if (flags.json) return printJson(runs);

  const total = `${count(runs.length, 'run')}, ${sizeText(totalBytes(runs))}, in ${stateHome()}`;
  const removable = runs.filter(({ kept }) => kept === null);
  const hint = `cih clean would remove ${removable.length}, and free ${sizeText(totalBytes(removable))}.`;
  print([...listingLines(runs), total, ...(removable.length > 0 ? [hint] : [])].join('\n'));
}

export function register(command: Command): void {
  addRepoFilterOptions(command)
    .description('List runs with their sizes, apart from those that were given a --state-dir.')
    .addHelpText('after', '\nExample:\n  cih runs --target-repo .')
    .action(listRuns);
}
