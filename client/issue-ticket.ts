import { Git } from '../activities/git/git.js';
import { readIssue } from '../activities/github/issues.js';
import { memoryDirOf, readCorpus, usable } from '../activities/memory/corpus/folder.js';
import { LARGEST_KIB } from '../config/ticket/ticket-file.js';
import { count } from '../rules/text.js';
import { ticketTextOf } from '../rules/ticket/from-issue.js';
import { BadInput } from '../schemas/errors.js';
import { statAt } from '../system/files.js';
import { withScratchState } from './scratch.js';

const LONGEST_BODY = 30_000;

interface TicketRepo {
  repo: string;
  memoryDir: string | null;
  domains: string[] | null;
}

/** Drafts a ticket from a GitHub issue's number or URL. The notes say what it leaves out. */
export async function draftTicket(
  given: string,
  { repo, memoryDir, domains }: TicketRepo,
): Promise<{ url: string; text: string; notes: string[] }> {
  if (!(await statAt(repo))?.isDirectory()) {
    throw new BadInput(`target ${repo} is not a folder; correct --target-repo`);
  }
  const git = new Git('target', repo, null);
  const issue = await withScratchState('issue', (_, scope) =>
    readIssue(given, { git, longestBody: LONGEST_BODY, scope }),
  );
  const corpus = usable(await readCorpus(memoryDirOf(repo, memoryDir)));

  const { url, closed, body, comments_left_out: leftOut } = issue;
  const whole = ticketTextOf(issue, { corpus, allowed: domains });
  // In a script such as Devanagari, each character takes three bytes.
  const { read } = new TextEncoder().encodeInto(whole, new Uint8Array(LARGEST_KIB * 1024 - 1));
  const notes = [
    read < whole.length && `the ticket is cut at ${LARGEST_KIB} KiB`,
    closed && 'the issue is closed',
    body.length >= LONGEST_BODY - 1 && `only its first ${LONGEST_BODY} characters are used`,
    leftOut > 0 && `${count(leftOut, 'comment')} left out; only the maintainers' latest are used`,
  ].filter((note) => note !== false);
  return { url, text: whole.slice(0, read), notes };
}
