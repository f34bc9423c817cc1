import { type Client, isGrpcServiceError, WorkflowNotFoundError } from '@temporalio/client';
import type { Payload, SerializationContext } from '@temporalio/common';
import { Refusal } from '../../schemas/errors.js';
import type { JournalEvent } from '../../schemas/events.js';

const GRPC_NOT_FOUND = 5;

export class HistoryMissing extends Refusal {}

async function fetchHistory(client: Client, workflowId: string, runId?: string) {
  try {
    return (await client.workflow.getHandle(workflowId, runId).fetchHistory()).events ?? [];
  } catch (error) {
    const causes = [error, error instanceof Error && error.cause];
    const notFound = causes.some(
      (cause) => isGrpcServiceError(cause) && cause.code === GRPC_NOT_FOUND,
    );
    if (!notFound && !(error instanceof WorkflowNotFoundError)) throw error;
    throw new HistoryMissing(
      `Temporal has no history of workflow ${workflowId}, so no file was changed`,
    );
  }
}

async function recordedIn(
  client: Client,
  input: Payload[],
  context: SerializationContext,
): Promise<JournalEvent[]> {
  const { payloadCodecs, payloadConverter } = client.options.loadedDataConverter;
  let payloads = input;
  for (const codec of payloadCodecs.toReversed()) payloads = await codec.decode(payloads, context);

  const batch =
    payloads[0] &&
    payloadConverter.fromPayload<{ events: JournalEvent[] } | undefined>(payloads[0]);
  if (batch) return batch.events;
  throw new HistoryMissing(
    "the run's history was not signed with this state folder's key, so no file was changed",
  );
}

/** The events that one execution and its children recorded, and the execution before it. */
async function readExecution(
  client: Client,
  workflowId: string,
  runId?: string,
): Promise<{ events: JournalEvent[]; previous: string | null }> {
  const history = await fetchHistory(client, workflowId, runId);

  const events: JournalEvent[] = [];
  for (const { activityTaskScheduledEventAttributes: scheduled } of history) {
    if (scheduled?.activityType?.name !== 'record') continue;
    const { namespace } = client.options;
    const activityId = scheduled.activityId ?? undefined;
    const context = {
      type: 'activity',
      namespace,
      workflowId,
      activityId,
      isLocal: false,
    } as const;
    events.push(...(await recordedIn(client, scheduled.input?.payloads ?? [], context)));
  }
  const children = await Promise.all(
    history.flatMap(({ childWorkflowExecutionStartedEventAttributes: started }) => {
      const child = started?.workflowExecution;
      return child?.workflowId
        ? [readExecution(client, child.workflowId, child.runId ?? undefined)]
        : [];
    }),
  );

  const continued = history[0]?.workflowExecutionStartedEventAttributes?.continuedExecutionRunId;
  const reopened = events.find((event) => event.type === 'run_started')?.previous_execution;
  return {
    events: [...events, ...children.flatMap((child) => child.events)],
    previous: continued || reopened || null,
  };
}

/** Every event of a run, read back from the last execution to the first. */
export async function eventsInHistory(client: Client, workflowId: string): Promise<JournalEvent[]> {
  const executions = [await readExecution(client, workflowId)];
  for (let runId = executions[0]?.previous; runId; runId = executions.at(-1)?.previous) {
    executions.push(await readExecution(client, workflowId, runId));
  }
  return executions.flatMap(({ events }) => events);
}
