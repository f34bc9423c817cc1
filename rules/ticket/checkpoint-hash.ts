import { sha256 } from '@noble/hashes/sha2';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils';

/** It includes the checkpoint's number, so no decision applies twice, even to the same content. */
export function checkpointHash(runId: string, number: number, shown: object): string {
  return bytesToHex(sha256(utf8ToBytes(JSON.stringify([runId, number, shown])))).slice(0, 16);
}
