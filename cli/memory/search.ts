import type { Command } from 'commander';
import { readCorpus, usable } from '../../activities/memory/corpus/folder.js';
import { readTicket } from '../../config/ticket/ticket-file.js';
import { type Ranked, rank } from '../../rules/memory/rank.js';
import { BadInput } from '../../schemas/errors.js';
import type { MemoryQuery } from '../../schemas/memory/recalled.js';
import { printJsonOrText, say } from '../../system/terminal.js';
import { oneLine } from '../../system/text.js';
import { repeated } from '../input/repeated.js';
import { displayPath, type MemoryFlags, memoryCommand, memoryLocationOf } from './location.js';

interface Flags extends MemoryFlags {
  ticket?: string;
  domain?: string;
  file?: string[];
  limit: string;
}

async function queryOf(
  words: string[],
  flags: Flags,
  domains: string[] | null,
): Promise<MemoryQuery> {
  const ticket =
    flags.ticket === undefined ? null : (await readTicket(flags.ticket, { domains })).ticket;
  return {
    domain: flags.domain ?? ticket?.domain,
    files: [...(flags.file ?? []), ...(ticket?.files ?? [])],
    text: [...words, ticket?.title, ticket?.text].join('\n'),
  };
}

function lines({ entry, score, reasons }: Ranked, at: number): string[] {
  const details = [displayPath(entry.path), ...reasons.map((reason) => oneLine(reason))];
  const head = `${at + 1}. ${oneLine(entry.header.title)}`;
  return [
    score > 0 ? `${head} (${score.toFixed(2)})` : head,
    ...details.map((line) => `   ${line}`),
  ];
}

async function search(words: string[], flags: Flags): Promise<void> {
  if (!/^[1-9]\d*$/.test(flags.limit)) {
    throw new BadInput(`--limit must be a whole number of 1 or more, got "${flags.limit}"`);
  }
  const location = await memoryLocationOf(flags);
  const query = await queryOf(words, flags, location.allowed);
  const corpus = await readCorpus(location.memoryDir);
  if (corpus.length === 0) {
    say(
      `${displayPath(location.memoryDir)} has no entries; a draft becomes one by cih memory promote.`,
    );
  }
  for (const { path } of corpus.filter(({ entry }) => !entry)) {
    say(`${displayPath(path)} is broken, and is passed over; see cih memory validate.`);
  }

  const ranked = rank(usable(corpus), query).slice(0, Number(flags.limit));
  const results = ranked.map(({ entry: { path, header }, score, reasons }) => {
    const { id, issueNumber, domain, title, summary } = header;
    return { path, id, issueNumber, domain, title, summary, score: +score.toFixed(3), reasons };
  });
  printJsonOrText(flags.json, { results }, ranked.flatMap(lines).join('\n') || 'No entry matches.');
}

export function addSearch(memory: Command): void {
  memoryCommand(memory, 'search', 'Rank the corpus for a ticket or a question, with the reasons.', [
    '--ticket tickets/login.md',
    '"duplicate messages" --domain messaging --file api/src/services/messaging.js',
  ])
    .argument('[TEXT...]', 'words to look for; with no question, it shows what an audit gets')
    .option('--ticket <file>', 'take the domain, the files and the text from a ticket')
    .option('--domain <name>', 'favour the entries of this domain')
    .option(
      '--file <path>',
      'favour the entries about this file or folder (may be repeated)',
      repeated,
    )
    .option('--limit <n>', 'the most entries to show', '10')
    .action(search);
}
