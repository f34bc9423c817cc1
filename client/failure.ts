import type { Client, WorkflowExecutionDescription } from '@temporalio/client';
import { WorkflowNotFoundError } from '@temporalio/client';
import type { Wait } from '../schemas/events.js';
import { diskWait } from '../state/stall.js';
import { oneLine } from '../system/text.js';

// Temporal retries a workflow task, and the activity that writes the journal, without end. The run
// then looks healthy from the journal, so a client asks the server.

/** `WORKFLOW_TASK_FAILED_CAUSE_NON_DETERMINISTIC_ERROR`; the SDK's client does not export the enum. */
const NON_DETERMINISTIC = 24;
/** Any other failure may be transient, so it counts only from this attempt on. */
const PERSISTENT_ATTEMPT = 4;

interface WorkflowFailure {
  wait: Wait;
  /** When it was last seen to fail, in milliseconds since the epoch. */
  at: number;
}

type Description = WorkflowExecutionDescription['raw'];
type Time = { seconds?: unknown } | null | undefined;

function failure(wait: Wait, time: Time): WorkflowFailure {
  return { wait, at: Number(time?.seconds ?? 0) * 1000 };
}

function fault(detail: string): Wait {
  return { reason: 'fault', detail, until: null };
}

async function failingTask(
  client: Client,
  id: string,
  raw: Description,
): Promise<WorkflowFailure | null> {
  const attempt = raw.pendingWorkflowTask?.attempt ?? 1;
  if (attempt < 2) return null;

  // History holds the end of the first attempt only. A time-out there is a starved or dead worker.
  const { events } = await client.workflow.getHandle(id).fetchHistory();
  const last = events?.findLast(
    (event) =>
      event.workflowTaskFailedEventAttributes || event.workflowTaskCompletedEventAttributes,
  );
  const failed = last?.workflowTaskFailedEventAttributes;
  if (!failed || (failed.cause !== NON_DETERMINISTIC && attempt < PERSISTENT_ATTEMPT)) return null;

  const detail =
    `The workflow ${id} cannot take its next step: ${oneLine(failed.failure?.message ?? 'no cause is given', 600)}. ` +
    "If cih was upgraded, go back to the earlier version, also on a cluster's workers. " +
    'Otherwise start a new run with another --state-dir and --continue-from.';
  return failure(fault(detail), last.eventTime);
}

function failingRecord({ pendingActivities }: Description): WorkflowFailure | null {
  for (const pending of pendingActivities ?? []) {
    const { activityType, attempt, lastFailure, lastAttemptCompleteTime: time } = pending;
    // A time-out has no application failure, and a worker that shuts down gives `Interrupted`.
    const info = lastFailure?.applicationFailureInfo;
    if (!info || info.type === 'Interrupted' || (attempt ?? 1) < PERSISTENT_ATTEMPT) continue;

    const cause = oneLine(lastFailure?.message ?? '', 600);
    if (info.type === 'DiskFull') return failure(diskWait(cause), time);
    if (activityType?.name === 'record')
      return failure(fault(`The run's events cannot be written: ${cause}`), time);
  }
  return null;
}

/** What keeps failing in a workflow or in its teams and coders, or null if nothing does. */
export async function findFailure(
  client: Client,
  workflowId: string,
): Promise<WorkflowFailure | null> {
  try {
    const { raw, status } = await client.workflow.getHandle(workflowId).describe();
    if (status.name !== 'RUNNING') return null;
    const own = (await failingTask(client, workflowId, raw)) ?? failingRecord(raw);
    if (own) return own;

    const children = (raw.pendingChildren ?? []).flatMap((child) => child.workflowId ?? []);
    const failures = await Promise.all(children.map((id) => findFailure(client, id)));
    return failures.find((found) => found !== null) ?? null;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return null;
    throw error;
  }
}
