import { join } from 'node:path';
import { homeFolder } from '../../../../system/paths.js';
import type { SandboxNeeds } from '../../start.js';

/** What Claude Code must be able to write in the sandbox, and what it must not. */
export function needs(): SandboxNeeds {
  return {
    temporaryVariables: ['CLAUDE_CODE_TMPDIR'],
    home: {
      folder: process.env.CLAUDE_CONFIG_DIR || join(homeFolder(), '.claude'),
      login: ['.credentials.json'],
      working: [
        ...['backups', 'cache', 'debug', 'file-history', 'projects', 'session-env', 'sessions'],
        ...['plugins', 'shell-snapshots', 'statsig', 'tasks', 'telemetry', 'todos'],
      ],
      settings: [
        ...['settings.json', 'settings.local.json', '.config.json', 'CLAUDE.md', 'agents'],
        ...['commands', 'hooks', 'local', 'output-styles', 'plugins', 'rules', 'skills'],
      ],
    },
  };
}
