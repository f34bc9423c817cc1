import { gitVersion } from '../../activities/git/target.js';
import {
  type SandboxMode,
  sandboxFor,
  sandboxWarnings,
} from '../../activities/sandbox/available.js';
import { installedTemporal } from '../../workers/server/program.js';
import { type Diagnosis, diagnose } from './diagnosis.js';

export function examineGit(): Promise<Diagnosis> {
  return diagnose('git', async () => `version ${await gitVersion()}`);
}

export async function examineTemporal(): Promise<Diagnosis> {
  const path = await installedTemporal();
  if (path) return { name: 'temporal', status: 'ok', detail: path };
  const detail = 'not installed; the first run installs it, unless --address names a server';
  return { name: 'temporal', status: 'warning', detail };
}

export async function examineSandbox(mode: SandboxMode): Promise<Diagnosis> {
  const found = await diagnose('sandbox', async () => (await sandboxFor(mode)).kind);
  if (found.detail !== 'none') return found;
  const [detail = 'turned off'] = await sandboxWarnings(mode);
  return { ...found, status: 'warning', detail };
}
