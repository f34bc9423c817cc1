import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkAgentsAhead } from '../activities/agents/check-ahead.js';
import type { JobConfig } from '../schemas/jobs.js';

export async function checkAgentsHere(config: JobConfig): Promise<void> {
  const scratch = await mkdtemp(join(tmpdir(), 'cih-'));
  try {
    const scope = { signal: new AbortController().signal, registry: scratch };
    await checkAgentsAhead({ settings: config }, scope);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
