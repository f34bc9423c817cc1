import type { Command } from 'commander';
import { currentRepo } from '../../client/runs.js';
import { loadDotEnv, repoFromEnv, typosInDotEnv } from '../../config/dot-env.js';
import { domainsFor } from '../../config/ticket/profile.js';
import { type CheckedTicket, checkTicket } from '../../config/ticket/ticket-file.js';
import { BadInput } from '../../schemas/errors.js';
import { statAt } from '../../system/files.js';
import { printJsonOrText, say } from '../../system/terminal.js';
import { oneLine } from '../../system/text.js';

interface Flags {
  profile?: string;
  targetRepo?: string;
  json?: boolean;
}

function lines(path: string, checked: CheckedTicket): string[] {
  if (!checked.valid) {
    return checked.problems.map(
      ({ line, message }) => `${path}:${line}: ${oneLine(message, 2000)}`,
    );
  }
  const { title, type, priority, domain } = checked.ticket;
  return [
    `${path}: valid: ${oneLine(title)} (${type}, ${priority}, ${oneLine(domain)})`,
    ...checked.warnings.map((warning) => `${path}: warning: ${oneLine(warning)}`),
  ];
}

async function validate(paths: string[], flags: Flags): Promise<void> {
  const { targetRepo } = flags;
  if (targetRepo !== undefined && !(await statAt(targetRepo))?.isDirectory()) {
    throw new BadInput(`target ${targetRepo} is not a folder; correct --target-repo`);
  }
  for (const typo of await typosInDotEnv('.')) say(typo);
  await loadDotEnv('.');
  const repo = targetRepo ?? repoFromEnv(process.env) ?? currentRepo();
  const profile = await domainsFor(repo, flags.profile ?? null, process.env);

  const tickets = [];
  for (const path of paths) tickets.push({ path, ...(await checkTicket(path, profile)) });
  const valid = tickets.every((each) => each.valid);

  const text = tickets.flatMap((each) => lines(each.path, each)).join('\n');
  printJsonOrText(flags.json, { valid, profile: profile.name, tickets }, text);
  if (!valid) process.exitCode = 2;
}

export function addValidate(ticketCommand: Command): void {
  ticketCommand
    .command('validate')
    .description('List all that is wrong with tickets. Exits with 2 if anything is.')
    .argument('<TICKET.md...>', 'Markdown with title, type, priority and domain as front matter')
    .option('--profile <name>', "cht, or a YAML file (default: the repo's own, if it has one)")
    .option(
      '--target-repo <dir>',
      'the repo whose profile applies (default: CHT_CORE_PATH, or this)',
    )
    .option('--json', 'print the tickets and their problems as JSON')
    .addHelpText('after', '\nExample:\n  cih ticket validate tickets/login.md --profile cht')
    .action(validate);
}
