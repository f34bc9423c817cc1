import { count, lastLines } from '../../rules/text.js';
import type { Proposal } from '../../schemas/ticket/events.js';
import type { TicketView } from '../../schemas/view.js';
import { oneLine } from '../../system/text.js';

export interface TicketStatus {
  /** In the ticket job. `checkpoint` is the hash that an approval names. */
  checkpoint: string | null;
  findings: string | null;
  plan: string | null;
  files: string[];
  applied: boolean;
}

export function ticketStatus(view: TicketView): TicketStatus {
  return {
    checkpoint: view.wait?.hash ?? null,
    findings: view.research?.findings ?? null,
    plan: view.research?.plan ?? null,
    files: view.proposal?.files ?? [],
    applied: view.applied !== null,
  };
}

function describeCompile({ compile_command, old_compile_errors }: Proposal): string {
  if (!compile_command) return 'none was run';
  return old_compile_errors === undefined
    ? `passed (${compile_command})`
    : `no new errors, but it fails as it did before the change: ${oneLine(old_compile_errors, 400)} (${compile_command})`;
}

export function describeChecks(proposal: Proposal): string[] {
  const { verdict } = proposal;
  const compiled = describeCompile(proposal);
  if (!verdict)
    return [`Compile check: ${compiled}`, 'Gate: no verdict, as no supported suite runs here'];

  return [
    `Compile check: ${compiled}`,
    verdict.proven ? `Gate: proven (${verdict.proof})` : `Gate: NOT proven. ${verdict.reason}`,
    ...verdict.evidence.summary.map((line) => `  ${line}`),
    ...verdict.flags.map(({ id, detail }) => `  Flag ${id}: ${oneLine(detail, 400)}`),
  ];
}

export function ticketSummary({ config, proposal, applied, apply_refusal }: TicketView): string[] {
  const lines = [`Ticket: ${oneLine(config.ticket.title, 120)}`];
  if (apply_refusal) lines.push(apply_refusal);
  if (applied === null) return lines;

  const heading = `${count(applied, 'file')} written, named from the top of the repo:`;
  const files = (proposal?.files ?? []).map((path) => `  ${oneLine(path)}`);
  return [...lines, heading, ...lastLines(files)];
}
