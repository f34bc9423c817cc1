import { fstatSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../schemas/errors.js';
import { signalProcess, suspendGroup } from './tree.js';

const POLL_MS = 25;
const CHUNK = 64 * 1024;
const MAX_BYTES = 32 * 1024 * 1024;

/** How much of a spool's end is sure to be there. */
export const SPOOL_KEEPS = 4 * 1024 * 1024;

async function lastBytes(file: FileHandle, count: number): Promise<Buffer> {
  const { size } = await file.stat();
  const buffer = Buffer.alloc(Math.min(size, count));
  const { bytesRead } = await file.read(buffer, 0, buffer.length, size - buffer.length);
  return buffer.subarray(0, bytesRead);
}

/** The end of what a process wrote to its spool; nothing if there is none. */
export async function readSpool(path: string, bytes = MAX_BYTES): Promise<string> {
  let file: FileHandle | undefined;
  try {
    file = await open(path, 'r');
    return (await lastBytes(file, bytes)).toString();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return '';
    throw error;
  } finally {
    await file?.close();
  }
}

/** A file in the place of a process's stdout, so that what it printed outlives a killed harness. */
export class Spool {
  private position = 0;

  private constructor(readonly file: FileHandle) {}

  static async open(path: string): Promise<Spool> {
    const file = await open(path, 'a+', 0o600);
    await file.truncate(0);
    return new Spool(file);
  }

  /** Passes on what the process group writes, until it has ended and everything is read. */
  async follow(group: number, ended: AbortSignal, onChunk: (chunk: Buffer) => void): Promise<void> {
    for (;;) {
      const last = ended.aborted;
      const { size } = fstatSync(this.file.fd);
      // A program that reopens /dev/stdout empties the file.
      if (size < this.position) this.position = 0;

      if (size > MAX_BYTES && !last) await this.shorten(group, onChunk);
      else if (size > this.position && !last) await this.readChunk(onChunk);
      else if (last) return this.readTo(size, onChunk);
      else await sleep(POLL_MS, undefined, { signal: ended }).catch(() => {});
    }
  }

  private async readChunk(onChunk: (chunk: Buffer) => void): Promise<boolean> {
    const buffer = Buffer.allocUnsafe(CHUNK);
    const { bytesRead } = await this.file.read(buffer, 0, CHUNK, this.position);
    this.position += bytesRead;
    onChunk(buffer.subarray(0, bytesRead));
    return bytesRead > 0;
  }

  private async readTo(end: number, onChunk: (chunk: Buffer) => void): Promise<void> {
    while (this.position < end && (await this.readChunk(onChunk)));
  }

  /** A file has no backpressure, so the writers are suspended while it is truncated. */
  private async shorten(group: number, onChunk: (chunk: Buffer) => void): Promise<void> {
    await suspendGroup(group);
    try {
      await this.readTo((await this.file.stat()).size, onChunk);
      const kept = await lastBytes(this.file, SPOOL_KEEPS);
      await this.file.truncate(0);
      await this.file.appendFile(kept);
      this.position = kept.length;
    } finally {
      signalProcess(-group, 'SIGCONT');
    }
  }
}
