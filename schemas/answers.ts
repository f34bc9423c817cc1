import type { Static } from '@sinclair/typebox';
import { ofAllJobs } from './jobs.js';
import { Distilled } from './memory/distilled.js';

/** What each role answers. The distiller works for `cih memory`, which is not a job. */
export const answerSchemas = { ...ofAllJobs('answers'), distiller: Distilled };

export type Role = keyof typeof answerSchemas;
export type Answer<R extends Role> = Static<(typeof answerSchemas)[R]>;
