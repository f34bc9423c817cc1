import { dirname } from 'node:path';
import type { JobConfig } from '../schemas/job.js';

/** A ticket run stores no key, so each process that works on it reads its `.env` anew. */
export async function loadKeys(config: JobConfig): Promise<void> {
  if (!('env_file' in config) || config.env_file === null) return;
  const { readDotEnv, settingsFromEnv, valueIn } = await import('../state/dot-env.js');
  const saved = await readDotEnv(dirname(config.env_file));

  // Claude Code would bill a key that it finds, though the user has chosen its login.
  const onLogin =
    config.agent === 'claude' && settingsFromEnv({ ...saved, ...process.env }).agent === 'claude';
  if (onLogin) delete saved.ANTHROPIC_API_KEY;
  for (const [name, value] of Object.entries(saved)) {
    if (!valueIn(process.env, name)) process.env[name] = value;
  }
}
