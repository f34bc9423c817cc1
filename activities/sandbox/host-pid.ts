import { readdir } from 'node:fs/promises';
import { basename } from 'node:path';
import { readOrEmpty } from '../../system/files.js';

/**
 * The host's id of the process that has `pid` inside a sandbox. Each sandbox has its own pid
 * namespace, so the right one is identified by the `scratch` folder that is mounted in it.
 */
export async function hostPid(pid: number, scratch: string): Promise<number> {
  const nested = new RegExp(`^NSpid:.*\\d\\t${pid}$`, 'm');

  for (const name of await readdir('/proc').catch(() => [])) {
    if (!/^\d+$/.test(name) || !nested.test(readOrEmpty(`/proc/${name}/status`))) continue;
    const mounts = readOrEmpty(`/proc/${name}/mountinfo`);
    if (mounts.includes(`/${basename(scratch)} rw`)) return Number(name);
  }
  return pid;
}
