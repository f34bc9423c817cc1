import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Payload, PayloadCodec, SerializationContext } from '@temporalio/common';
import { Damaged } from '../schemas/errors.js';
import { UNSIGNED } from '../schemas/unsigned.js';
import { syncNames, unlessMissingSync } from '../system/files.js';
import { statePaths } from './paths.js';

const KEY_BYTES = 32;
const SIGNATURE = 'cih-signature';
const NOTHING: Payload = { metadata: { encoding: Buffer.from('binary/null') } };

/**
 * The state folder's key. Only the holder of the server lock may have it made, and only for a new
 * database: nothing in an existing history could be read under another key.
 */
export async function signingKey(stateDir: string, ifMissing: 'make' | 'fail'): Promise<Buffer> {
  const { key: file, history } = statePaths(stateDir);
  const stored = unlessMissingSync(() => readFileSync(file));
  if (stored?.length === KEY_BYTES) return stored;
  if (ifMissing === 'fail' || existsSync(history)) {
    const cause = stored ? `it has ${stored.length} bytes, not ${KEY_BYTES}` : 'it is missing';
    throw new Damaged(file, cause);
  }

  const key = randomBytes(KEY_BYTES);
  const firstMade = await mkdir(dirname(file), { recursive: true });
  await writeFile(`${file}.draft`, key, { mode: 0o600, flush: true });
  await rename(`${file}.draft`, file);
  await syncNames(file, firstMade);
  return key;
}

/** Names the workflow or activity that a payload is meant for, so that no other takes a copy. */
function addressee(context: SerializationContext | undefined): string {
  if (context?.type === 'workflow') return JSON.stringify([context.workflowId]);
  if (context?.type === 'activity') return JSON.stringify([context.workflowId, context.activityId]);
  return '[]';
}

/**
 * The embedded server has no login, so every payload carries a signature, and stays readable.
 * One without a good signature arrives as `undefined`: to throw would let anyone stall a run.
 */
export function signingCodec(key: Buffer): PayloadCodec {
  const sign = ({ metadata, data }: Payload, context?: SerializationContext): Buffer =>
    Buffer.from(
      createHmac('sha256', key)
        .update(`${addressee(context)}\n${Buffer.from(metadata?.encoding ?? []).toString('hex')}\n`)
        .update(Buffer.from(data ?? []))
        .digest('hex'),
    );

  const isSigned = (payload: Payload, context?: SerializationContext): boolean => {
    const given = payload.metadata?.[SIGNATURE];
    const expected = sign(payload, context);
    return given?.length === expected.length && timingSafeEqual(given, expected);
  };

  return {
    encode: async (payloads, context) =>
      payloads.map((payload) => {
        const { [UNSIGNED]: unsigned, ...metadata } = payload.metadata ?? {};
        if (!unsigned) metadata[SIGNATURE] = sign(payload, context);
        return { ...payload, metadata };
      }),
    decode: async (payloads, context) =>
      payloads.map((payload) => (isSigned(payload, context) ? payload : NOTHING)),
  };
}
