import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Role } from '../schemas/answers.js';
import type { Cost } from '../schemas/call.js';
import type { RunView } from '../schemas/view.js';
import { readStored, store, writeAtomically } from '../system/files.js';

// A call to the external agent is a few files, so that it outlives every process and nothing passes
// through the server's port. The worker writes the offer, and `cih agent` the rest.

/** What a host needs to run one call, apart from the prompt. */
export interface Offer {
  role: Role;
  workspace: string;
  writable: boolean;
  budget_usd: number;
  answer_schema: object;
  input: object;
}

/** `folder` is the call's scratch folder, which goes when the call has its result. */
export function offerFiles(folder: string) {
  return {
    prompt: join(folder, 'prompt.md'),
    offer: join(folder, 'offer'),
    handedOut: join(folder, 'handed-out'),
    answer: join(folder, 'answer'),
  };
}

export async function makeOffer(folder: string, offer: Offer, prompt: string): Promise<void> {
  const files = offerFiles(folder);
  await writeAtomically(files.prompt, prompt);
  await store(files.offer, offer);
}

/** Null unless the call is offered and has no answer. */
export async function openOffer(folder: string): Promise<Offer | null> {
  const files = offerFiles(folder);
  return existsSync(files.answer) ? null : readStored<Offer>(files.offer);
}

/** What an offer that is taken back has cost; null if the folder holds none. */
export function costOfWithdrawn(folder: string): Cost | null {
  const files = offerFiles(folder);
  if (!existsSync(files.offer)) return null;
  return existsSync(files.handedOut) ? { kind: 'unpriced' } : { kind: 'billed', usd: 0 };
}

/** The keys of the calls that the workflow waits for. An offer under any other key is void. */
export function awaitedKeys(view: RunView | null): string[] {
  if (view?.status !== 'in_progress') return [];
  return view.calls_running.map(({ key }) => key);
}

/** A call's key as one word, which a host can also use as a file's name. */
export function callId(key: string): string {
  return key.replaceAll('/', '.');
}

/** Null for what cannot be a call's id, such as a path. */
export function callKey(id: string): string | null {
  return /^[\w-]{1,100}(\.[\w-]{1,100}){1,8}$/.test(id) ? id.replaceAll('.', '/') : null;
}
