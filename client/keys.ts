import { dirname } from 'node:path';
import type { JobConfig } from '../schemas/job.js';
import { isTicket } from '../schemas/project.js';

/** A ticket run stores no key, so each process that works on it reads its `.env` anew. */
export async function loadKeys(config: JobConfig): Promise<void> {
  if (!isTicket(config) || config.env_file === null) return;
  await (await import('../config/dot-env.js')).loadDotEnv(dirname(config.env_file));
}
