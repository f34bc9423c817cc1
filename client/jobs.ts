import { dirname } from 'node:path';
import type { Job } from '../schemas/jobs.js';
import type { RunView } from '../schemas/view.js';
import type { GivenSettings } from './options.js';

/** What differs by job in finding, planning and starting a run. */
interface ClientJob<View extends RunView> {
  /** The workflow's summary in Temporal's Web UI. */
  title(config: View['config']): string;
  /** A command continues an unfinished run only if these settings are the same. */
  subjectKeys: string[];
  /** If false, its runs are filed under the repo that the command is run in. */
  targetIsRepo: boolean;
  /** The command that restarts a run whose process has ended. */
  restartArgs: string[];
  /** How to describe a conflict in a setting that has no flag of its name. */
  conflicts?: Record<string, string>;
  /** A run stores no secret, so each process that works on it loads them into its environment. */
  loadKeys?(config: View['config']): Promise<void>;
  /** Whether these settings ask a finished run to go on to a further stage. */
  hasNextStage?(view: View, given: GivenSettings): boolean;
  /** The settings that cannot change even when the run starts again with new ones. */
  fixedKeys?(view: View): string[];
  /** Whether a finished run failed to publish its result, which a resume then retries. */
  isUnpublished?(view: View): boolean;
}

const JOBS: { [Name in Job]: ClientJob<Extract<RunView, { job: Name }>> } = {
  improve: {
    title: (config) => `Improve ${config.target_repo}`,
    subjectKeys: [],
    targetIsRepo: true,
    restartArgs: ['run', '--yes'],
    isUnpublished: (view) => Boolean(view.private_reason),
  },
  optimize: {
    title: (config) => `Optimize ${config.problem.name}`,
    subjectKeys: ['target_repo', 'run_name'],
    // A problem's folder is no repo.
    targetIsRepo: false,
    restartArgs: ['resume'],
    conflicts: {
      problem: 'its problem differs from what the file says now',
      coders: 'its coders differ from what the file says now',
    },
  },
  ticket: {
    title: (config) => `Ticket: ${config.ticket.title}`,
    // So an edited ticket starts another run.
    subjectKeys: ['ticket', 'until'],
    targetIsRepo: true,
    restartArgs: ['resume'],
    conflicts: {
      ticket: 'its ticket differs from what the file says now',
      until: 'one is cih ticket research, and the other cih ticket full',
      mcp_servers:
        'its MCP servers differ from those that the profile, flags and variables give now',
    },
    async loadKeys({ env_file }) {
      if (env_file === null) return;
      await (await import('../config/dot-env.js')).loadDotEnv(dirname(env_file));
    },
    hasNextStage: ({ config, research }, given) =>
      config.until === 'research' && research !== null && given.until === 'applied',
    // The research is kept, so its subject must stay the same.
    fixedKeys: ({ research }) => (research ? ['ticket', 'target_repo'] : []),
  },
};

/** The name may come from settings that are not validated yet. The main job's have none. */
export function clientJob(name: unknown): ClientJob<RunView> {
  return JOBS[Object.hasOwn(JOBS, String(name)) ? (name as Job) : 'improve'];
}
