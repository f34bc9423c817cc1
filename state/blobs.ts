import { join } from 'node:path';
import type { BlobRef } from '../schemas/parts.js';
import { readIfPresent, writeAtomically } from '../system/files.js';
import { sha256 } from '../system/sha256.js';
import { statePaths } from './paths.js';

function blobPath(stateDir: string, ref: BlobRef): string {
  return join(statePaths(stateDir).blobs, ref.slice(0, 2), ref);
}

/** Stores what is too big for workflow history: a prompt, a transcript, a diff or a test log. */
export async function putBlob(stateDir: string, content: string | Uint8Array): Promise<BlobRef> {
  const ref = sha256(content);
  await writeAtomically(blobPath(stateDir, ref), content);
  return ref;
}

export function readBlob(stateDir: string, ref: BlobRef): Promise<string | null> {
  return readIfPresent(blobPath(stateDir, ref));
}
