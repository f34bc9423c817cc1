import { randomUUID } from 'node:crypto';
import { Context } from '@temporalio/activity';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { Worker } from '@temporalio/worker';
import { afterAll, beforeAll, inject } from 'vitest';
import { installRuntime } from '../../workers/sdk-runtime.js';

/** A worker for one test file. Each run brings its own stubs, so the tests can run concurrently. */
export function stubWorker(activityNames: string[]) {
  const taskQueue = randomUUID();
  const stubsByRun = new Map<string, object>();
  const results = new Map<string, Promise<unknown>>();
  let environment: TestWorkflowEnvironment;
  let worker: Worker;
  let running: Promise<void>;

  // Like the real activities, a stub gives its first result again after a false timeout.
  async function runStub(input) {
    const context = Context.current();
    const { workflowExecution, activityId, activityType } = context.info;
    const stubs = stubsByRun.get(workflowExecution.workflowId.split('/')[0]);
    const key = `${workflowExecution.runId}/${activityId}`;
    if (!results.has(key)) results.set(key, (async () => stubs[activityType](input))());

    const heartbeat = setInterval(() => context.heartbeat(), 500);
    return Promise.race([results.get(key), context.cancelled]).finally(() =>
      clearInterval(heartbeat),
    );
  }

  beforeAll(async () => {
    const { address, codePath } = inject('temporal');
    installRuntime();
    environment = await TestWorkflowEnvironment.createFromExistingServer({ address });
    worker = await Worker.create({
      connection: environment.nativeConnection,
      taskQueue,
      workflowBundle: { codePath },
      activities: Object.fromEntries(activityNames.map((name) => [name, runStub])),
      maxHeartbeatThrottleInterval: '500ms',
    });
    running = worker.run();
  });

  afterAll(async () => {
    worker.shutdown();
    await running;
    await environment.teardown();
  });

  return {
    /** Registers a run's stubs. Its children's ids start with the returned id. */
    register(stubs: object) {
      const workflowId = randomUUID();
      stubsByRun.set(workflowId, stubs);
      return workflowId;
    },
    start: (job: string, workflowId: string, input: object) =>
      environment.client.workflow.start(job, { workflowId, taskQueue, args: [input] }),
  };
}
