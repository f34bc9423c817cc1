import { describeEvent, type EventTexts } from '../rules/event-texts.js';
import type { JournalEvent } from '../schemas/events.js';
import type { Job } from '../schemas/jobs.js';
import type { ViewOf } from '../schemas/view.js';
import { IMPROVE_LOG_LINES } from './improve/log-line.js';
import { improveMarkdown } from './improve/markdown.js';
import { improveProgress } from './improve/progress.js';
import { type ImproveStatus, improveStatus, improveSummary } from './improve/status.js';
import { OPTIMIZE_LOG_LINES, optimizeLogDetails } from './optimize/log-line.js';
import { optimizeMarkdown } from './optimize/markdown.js';
import { type OptimizeStatus, optimizeStatus, optimizeSummary } from './optimize/status.js';
import type { ReadBlob } from './report/diff.js';
import { TICKET_LOG_LINES } from './ticket/log-line.js';
import { ticketMarkdown } from './ticket/markdown.js';
import { type TicketStatus, ticketStatus, ticketSummary } from './ticket/status.js';

/** The keys that the jobs add to `cih status --json`. */
export type JobStatus = ImproveStatus & OptimizeStatus & TicketStatus;

interface JobViews<View> {
  status(view: View): Partial<JobStatus>;
  /** What the run has done so far, as lines for a person. */
  summary(view: View): string[];
  /** Shown in place of the iteration's number. */
  currentStep?(view: View): string | undefined;
  /** The list in progress.md, if it is not the summary. */
  progress?(view: View): string[];
  /** Null leaves the event to the other jobs and the engine; an empty line hides it. */
  logLines: EventTexts;
  /** Lines to go below an event's own, such as a failed command's output. */
  logDetails?(event: JournalEvent): string[];
  /** A pull request description. */
  markdown(view: View): string;
  /** report.html. It is loaded on demand, so that `cih status` starts quickly. */
  loadReport(): Promise<{ report(view: View, readBlob: ReadBlob): Promise<string> }>;
}

const JOBS: { [J in Job]: JobViews<ViewOf<J>> } = {
  improve: {
    status: improveStatus,
    summary: improveSummary,
    progress: improveProgress,
    logLines: IMPROVE_LOG_LINES,
    markdown: improveMarkdown,
    loadReport: () => import('./improve/report/index.js'),
  },
  optimize: {
    status: optimizeStatus,
    summary: optimizeSummary,
    logLines: OPTIMIZE_LOG_LINES,
    logDetails: optimizeLogDetails,
    markdown: optimizeMarkdown,
    loadReport: () => import('./optimize/report.js'),
  },
  ticket: {
    status: ticketStatus,
    summary: ticketSummary,
    currentStep: ({ step }) => step?.name,
    logLines: TICKET_LOG_LINES,
    markdown: ticketMarkdown,
    loadReport: () => import('./ticket/report.js'),
  },
};

export function viewsOfJob<J extends Job>(job: J): JobViews<ViewOf<J>> {
  return JOBS[job];
}

/** An event does not name its job, so each is asked. */
export function jobLogLine(event: JournalEvent): string | null {
  const lines = Object.values(JOBS).map(({ logLines }) => describeEvent(event, logLines));
  return lines.find((line) => line !== null) ?? null;
}

export function logDetails(event: JournalEvent): string[] {
  const lines = Object.values(JOBS).flatMap((job) => job.logDetails?.(event) ?? []);
  return lines.map((line) => `    ${line}`);
}
