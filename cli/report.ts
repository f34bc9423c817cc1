import { type Command, Option } from 'commander';
import { withJournal } from '../activities/export/journals.js';
import { writeReport } from '../state/canonical/index.js';
import { printJsonOrText } from '../system/terminal.js';
import { renderMarkdown } from '../views/report/index.js';
import { requireView, runCommand, type StateDirFlags, stateDirOf } from './input/state-dir.js';

interface Flags extends StateDirFlags {
  format: 'html' | 'md';
}

export function register(command: Command): void {
  const format = new Option('--format <format>', 'md prints a pull request description instead');
  const description = "Bring a run's report.html up to date, and print its path.";
  runCommand(
    command,
    description,
    'cih report --format md | gh pr create --head cih/RUN_ID/integration --title "Night run" --body-file -',
  )
    .addOption(format.choices(['html', 'md']).default('html'))
    .option('--json', 'print it as JSON')
    .action(report);
}

async function report(flags: Flags): Promise<void> {
  const stateDir = await stateDirOf(flags);
  const view = await requireView(stateDir);

  if (flags.format === 'md') {
    const markdown = renderMarkdown(view);
    return printJsonOrText(flags.json, { markdown }, markdown.trimEnd());
  }

  // Under the journal's lock, so that an older view never replaces the report of a run's end.
  const path = await withJournal(stateDir, (journal) =>
    writeReport(stateDir, journal.view() ?? view),
  );
  printJsonOrText(flags.json, { path }, path);
}
