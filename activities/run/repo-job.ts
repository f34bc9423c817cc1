import { assertApart } from '../../config/settings.js';
import { whyOversized } from '../../rules/oversized.js';
import { settingsFor } from '../../rules/role-agents.js';
import type { RepoSettings } from '../../schemas/call.js';
import { projectOf } from '../../schemas/project.js';
import { FLAG_NAMES } from '../agents/adapter.js';
import { adapterFor } from '../agents/adapters/index.js';
import { groupsByRole } from '../agents/check.js';
import { inspectTarget, shrinkClone } from '../git/index.js';
import type { JobHandlers } from '../job.js';

/** What the jobs that work on a git repo have in common. */
export const repoJob = {
  async inspect(config) {
    const { target, head, branch, dirty } = await inspectTarget(config.target_repo);
    assertApart(target.root, config.state_dir);

    const start = `The run starts from the last commit of ${branch ?? 'the detached HEAD'}.`;
    const notes = dirty ? [`${start} Uncommitted work is not included, and is left alone.`] : [];
    return { target, base: head, notes };
  },
  freeSpace: (run) => shrinkClone(projectOf(run)),

  agentGroups: (config) => groupsByRole(config),
  agentOf({ run, role }) {
    const settings = settingsFor(run.config, role);
    return { settings, adapter: adapterFor(settings), names: FLAG_NAMES };
  },
  writer: 'executor',
  whyOversized: (leftOut) => whyOversized(leftOut),
} satisfies Partial<JobHandlers<RepoSettings & { target_repo: string }, never>>;
