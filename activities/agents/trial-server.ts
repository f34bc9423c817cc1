import { setTimeout as sleep } from 'node:timers/promises';
import { SpecialFileFound } from '../git/snapshot.js';
import type { Scope } from '../process/scope.js';
import { argumentOf, RequestFolder } from './request-folder.js';

export interface TrialServer {
  /** A script that takes at most one word, and which the agent must be able to read. */
  command: string;
  requestFolder: string;
  /** Waits for a trial that is under way. */
  close(): Promise<void>;
}

/** Judges the workspace, and gives the text for the agent. `closing` aborts when the agent has ended. */
export type RunTrial = (closing: AbortSignal, argument?: string) => Promise<string>;

const POLL_MS = 100;

/** The agent's work is paid for and must go on; another error could name what is held out. */
function whyNotRun(error: unknown): string {
  if (error instanceof SpecialFileFound) return `Not evaluated: ${error.message}.`;
  return 'The trial could not be run.';
}

/** Lets a running agent ask, from its sandbox, to have its work so far judged. */
export async function serveTrials(
  folder: string,
  runTrial: RunTrial,
  scope: Scope,
): Promise<TrialServer> {
  const requests = new RequestFolder(folder);
  await requests.open();
  const closing = new AbortController();

  const serve = async (): Promise<void> => {
    while (!closing.signal.aborted && !scope.signal.aborted) {
      const request = await requests.take();
      if (request !== null) {
        const answer = await runTrial(closing.signal, argumentOf(request)).catch(whyNotRun);
        await requests.answer(request, answer).catch(() => {});
      }
      await sleep(POLL_MS, undefined, { signal: closing.signal }).catch(() => {});
    }
  };
  const serving = serve();

  return {
    command: requests.script,
    requestFolder: requests.path,
    async close() {
      closing.abort();
      await serving;
      await requests.close();
    },
  };
}
