import type { ImproveView } from '../../schemas/view.js';
import type { ClientJob } from './job.js';

export const improve: ClientJob<ImproveView> = {
  title: (config) => `Improve ${config.target_repo}`,
  subjectKeys: [],
  targetIsRepo: true,
  restartArgs: ['run', '--yes'],
  isUnpublished: (view) => Boolean(view.private_reason),
};
