import type { OptimizeView } from '../../schemas/view.js';
import type { ClientJob } from './job.js';

export const optimize: ClientJob<OptimizeView> = {
  title: (config) => `Optimize ${config.problem.name}`,
  subjectKeys: ['target_repo', 'run_name'],
  targetIsRepo: false,
  restartArgs: ['resume'],
  conflicts: {
    problem: 'its problem differs from what the file says now',
    coders: 'its coders differ from what the file says now',
  },
};
