import { shellWord } from '../../rules/text.js';
import type { RunView } from '../../schemas/view.js';
import { statePaths } from '../../state/paths.js';
import { oneLine } from '../../system/text.js';
import { branchOf, describeSpend, describeState, statusOf } from '../../views/status.js';
import { summaryLines } from '../../views/summary.js';
import { print, printJson } from '../terminal.js';

function branchLines(stateDir: string, view: RunView): string[] {
  if (view.job !== 'improve') return [];
  const branch = branchOf(view);
  const line = `Branch: ${branch ?? 'none was written'} in ${view.config.target_repo}`;
  if (!view.private_reason) return [line];
  return [
    line,
    `        ${branch ? 'It is behind' : 'The cause'}: ${view.private_reason}`,
    ...(view.finished_at ? [`        Fix that, and write it with: ${resumeHint(stateDir)}`] : []),
  ];
}

/** A run's state, for a person or as JSON. */
export function printStatus(stateDir: string, view: RunView, json: boolean | undefined): void {
  if (json) {
    printJson(statusOf(stateDir, view));
    return;
  }

  const neverBegan =
    view.status === 'failed' ? view.iterations_run === 0 : view.job === 'improve' && !view.branch;
  const hasReport = view.finished_at !== null || view.config.report;
  const lines = [
    `${view.run_id || 'The run'}: ${describeState(view)}`,
    ...view.directives.map(({ number, text }) => `Directive ${number}: ${oneLine(text)}`),
    ...(neverBegan ? [] : summaryLines(view)),
    `Spent:  ${describeSpend(view)}`,
    ...(neverBegan ? [] : branchLines(stateDir, view)),
    hasReport ? `Report: ${statePaths(stateDir).report}` : `State:  ${stateDir}`,
  ];
  print(lines.join('\n'));
}

/** Likewise, after what a ticket's reader is to decide on. */
export async function printRun(
  stateDir: string,
  view: RunView,
  json: boolean | undefined,
): Promise<void> {
  if (view.job === 'ticket')
    await (await import('../ticket/show.js')).showTicket(stateDir, view, json);
  printStatus(stateDir, view, json);
}

/** What follows a colon: one command on the same line, or two below it. */
export function nextStep(stateDir: string, { wait }: RunView): string {
  if (!wait?.hash) return ` ${resumeHint(stateDir)}`;
  const place = `--state-dir ${shellWord(stateDir)}`;
  return `\n  cih approve ${wait.hash} ${place}\n  cih reject ${wait.hash} ${place} --feedback TEXT`;
}

export function resumeHint(stateDir: string): string {
  return `cih resume --state-dir ${shellWord(stateDir)}`;
}
