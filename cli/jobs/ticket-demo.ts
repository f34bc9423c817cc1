import { join } from 'node:path';
import { ensureDemoRepo } from '../../activities/demo/repo.js';
import type { GivenSettings } from '../../client/options.js';
import { ticketSettings } from '../../client/ticket-settings.js';
import { packageFile } from '../../system/paths.js';

export async function demoSettings(folder: string, state_dir: string): Promise<GivenSettings> {
  const example = (name: string): string => packageFile('examples', 'ticket', name);
  const repo = join(folder, 'project');
  await ensureDemoRepo(repo, example('project'));

  const settings = {
    target_repo: repo,
    state_dir,
    agent: 'recorded',
    recording: example('recording'),
  };
  const given = await ticketSettings(example('ticket.md'), { until: 'applied' }, settings);
  // The user's own `.env` must not affect a demo.
  return { ...given, env_file: null, mcp_servers: [] };
}
