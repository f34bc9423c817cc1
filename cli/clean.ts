import type { Command } from 'commander';
import { count } from '../rules/text.js';
import { parseDuration } from '../schemas/coerce.js';
import { BadInput, messageOf, Refusal } from '../schemas/errors.js';
import { printJsonOrText } from '../system/terminal.js';
import { type Kept, whyKept } from './disk/keep.js';
import { type ListedRun, listed, listingLines, sizeText, totalBytes } from './disk/listing.js';
import { removeLeftovers, removeRun } from './disk/remove.js';
import { addRepoFilterOptions, filterByRepo, type RepoFilterFlags } from './disk/repo-filter.js';
import { type RunFolder, readRunFolders } from './disk/run-folders.js';

interface Flags extends RepoFilterFlags {
  dryRun?: boolean;
  olderThan?: string;
}

/** As `--max-duration`, but a bare number is refused: whoever types 7 does not mean seconds. */
function secondsIn(text: string): number {
  const seconds = parseDuration(text.trim().toLowerCase());
  if (seconds !== null) return seconds;
  throw new BadInput(`--older-than takes a time such as 7d, 12h or 90m, not "${text}"`);
}

function printResult(runs: ListedRun[], { dryRun = false, json }: Flags): void {
  const removed = runs.filter(({ kept }) => kept === null);
  const kept = runs.filter((run) => !removed.includes(run));
  const freed = totalBytes(removed);

  const summary = (verb: string, some: ListedRun[]): string[] => [
    `${verb} ${count(some.length, 'run')}, ${sizeText(totalBytes(some))}`,
    ...listingLines(some).map((line) => `  ${line}`),
  ];
  const [keep, remove] = dryRun ? ['Would keep', 'Would remove'] : ['Kept', 'Removed'];
  const text = [...summary(keep, kept), ...summary(remove, removed)].join('\n');
  printJsonOrText(json, { dry_run: dryRun, removed, kept, freed_bytes: freed }, text);
}

async function clean(flags: Flags): Promise<void> {
  const { olderThan = '0s', dryRun } = flags;
  const cutoff = Date.now() - 1000 * secondsIn(olderThan);
  const all = await readRunFolders();
  const chosen = await filterByRepo(all, flags);

  const judge = async (run: RunFolder, others: RunFolder[]): Promise<Kept | null> => {
    const isRecent = run.kind === 'finished' && Date.parse(run.finalState.finishedAt) > cutoff;
    const recent: Kept = { reason: 'recent', detail: `it ended less than ${olderThan} ago` };
    return (await whyKept(run, others)) ?? (isRecent ? recent : null);
  };
  // Since the first read, the run may have been resumed, or a new one may continue from it.
  const judgeAgain = async (stale: RunFolder): Promise<Kept | null> => {
    const now = await readRunFolders(all.filter((run) => run !== stale && run.kind === 'finished'));
    return judge(now.find(({ stateDir }) => stateDir === stale.stateDir) ?? stale, now);
  };

  const runs: ListedRun[] = [];
  const failures: string[] = [];
  const fail = (error: unknown): Kept => {
    failures.push(messageOf(error));
    return { reason: 'damaged', detail: `it could not be removed: ${messageOf(error)}` };
  };
  if (!dryRun) await removeLeftovers().catch(fail);
  for (const run of chosen) {
    const entry = listed(run, await judge(run, all));
    if (!entry.kept && !dryRun) {
      entry.kept = await removeRun(run.stateDir, () => judgeAgain(run)).catch(fail);
    }
    runs.push(entry);
  }
  printResult(runs, flags);
  if (failures.length > 0) throw new Refusal(`not all was removed: ${failures.join('; ')}`);
}

export function register(command: Command): void {
  addRepoFilterOptions(command)
    .description(
      'Remove finished runs, but never the latest of a repo or the only copy of a landed change.',
    )
    .option('--older-than <time>', 'only runs that ended longer ago than this, such as 7d or 12h')
    .option('--dry-run', 'say what would be removed, and remove nothing')
    .addHelpText('after', '\nExamples:\n  cih clean --dry-run\n  cih clean --older-than 7d')
    .action(clean);
}
