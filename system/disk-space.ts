import { statfs } from 'node:fs/promises';

/** Costly work stops before the disk is full, so that the run can still record why it waits. */
const LEAST_FREE_MIB = 64;

/** Why the state folder's disk counts as full, or null if it has space. */
export async function whyDiskFull(stateDir: string): Promise<string | null> {
  const { bavail, bsize, blocks } = await statfs(stateDir);
  if (blocks === 0 || bavail * bsize >= LEAST_FREE_MIB * 2 ** 20) return null;
  return `less than ${LEAST_FREE_MIB} MiB is free in ${stateDir}`;
}

export async function assertDiskSpace(stateDir: string): Promise<void> {
  const why = await whyDiskFull(stateDir);
  if (why) throw Object.assign(new Error(why), { code: 'ENOSPC' });
}
