import { defineSearchAttributeKey, type SearchAttributePair } from '@temporalio/common';
import { setCurrentDetails, upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';
import { clip } from '../../rules/text.js';
import { type JobDetails, runDetails, runStage } from '../../rules/web-ui.js';
import type { JournalEvent } from '../../schemas/events.js';
import type { Ending, EngineState } from '../../schemas/run-state.js';

// Keeps Temporal's Web UI up to date. Details cost nothing, as they are only read by a query; a
// search attribute costs one event of history when it changes, and no round trip.

const REPO = defineSearchAttributeKey('CihRepo', 'KEYWORD');
const JOB = defineSearchAttributeKey('CihJob', 'KEYWORD');
const ITERATION = defineSearchAttributeKey('CihIteration', 'INT');
const STAGE = defineSearchAttributeKey('CihStage', 'KEYWORD');

/** A SQL visibility store holds no more. */
const LONGEST_KEYWORD = 255;

/** Only for a namespace that has the attributes. Later iterations and teams inherit the choice. */
export function makeSearchable(job: string, repo: string): void {
  upsertSearchAttributes([
    { key: JOB, value: job },
    { key: REPO, value: clip(repo, LONGEST_KEYWORD) },
  ]);
}

/** The search attributes that a child starts with. */
export function inheritedAttributes(): SearchAttributePair[] {
  const own = [REPO, JOB, ITERATION].map(({ name }) => name);
  return workflowInfo()
    .typedSearchAttributes.getAll()
    .filter(({ key }) => own.includes(key.name));
}

export function setSearchAttributes(iteration: number, stage: string): void {
  const now = workflowInfo().typedSearchAttributes;
  if (!now.get(JOB) || (now.get(ITERATION) === iteration && now.get(STAGE) === stage)) return;
  upsertSearchAttributes([
    { key: ITERATION, value: iteration },
    { key: STAGE, value: stage },
  ]);
}

export class RunDetails {
  private ending: Ending | null = null;

  constructor(
    private readonly state: EngineState,
    private readonly describe: () => JobDetails,
  ) {}

  get stage(): string {
    return runStage(this.state, this.describe(), this.ending);
  }

  show(event: JournalEvent): void {
    if (event.type === 'run_finished') {
      this.ending = { reason: event.stopped_reason, detail: event.detail };
    }
    setSearchAttributes(this.state.iteration, this.stage);
    this.refresh();
  }

  refresh(): void {
    setCurrentDetails(runDetails(this.state, this.describe(), this.ending));
  }
}
