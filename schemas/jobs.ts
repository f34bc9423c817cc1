import { type Static, type TObject, type TProperties, type TSchema, Type } from '@sinclair/typebox';
import { IMPROVE } from './improve/job.js';
import { OPTIMIZE } from './optimize/job.js';
import type { SuiteSettings } from './suite.js';
import { TICKET } from './ticket/job.js';

interface JobSchemas {
  config: TObject;
  /** The keys of its config that may change as a run goes, if no other job lists them. */
  limits: TProperties;
  events: readonly TObject[];
  /** The fields that it adds to the view of a run. */
  progress: TSchema;
  /** By role: what the agent answers, and what it is told. */
  answers: TProperties;
  facts: TProperties;
  /** The bodies of its canonical JSON files, by name. */
  stateFiles: TProperties;
  /** Its part of a `Project`. */
  project(config: never): { settings: SuiteSettings; heldOut?: boolean };
}

/** Every union over the jobs in schemas/ is derived from this table. */
export const JOBS = {
  improve: IMPROVE,
  optimize: OPTIMIZE,
  ticket: TICKET,
} satisfies Record<string, JobSchemas>;

type Jobs = typeof JOBS;
export type Job = keyof Jobs;
export const JOB_NAMES = Object.keys(JOBS) as Job[];

export type ConfigOf<J extends Job> = Static<Jobs[J]['config']>;
export type ProgressOf<J extends Job> = Static<Jobs[J]['progress']>;

type KeyedPart = 'limits' | 'answers' | 'facts' | 'stateFiles';
type KeysOf<Union> = Union extends unknown ? keyof Union : never;
type ValueAt<Union, Key> = Union extends unknown ? Union[Key & keyof Union] : never;

export type OfAllJobs<Part extends KeyedPart> = {
  [Key in KeysOf<Jobs[Job][Part]>]: ValueAt<Jobs[Job][Part], Key>;
};

/** One part of every job, merged into one object. */
export function ofAllJobs<Part extends KeyedPart>(part: Part): OfAllJobs<Part> {
  return Object.assign({}, ...JOB_NAMES.map((job) => JOBS[job][part]));
}

export const JobConfig = Type.Union(JOB_NAMES.map((job) => JOBS[job].config));
export type JobConfig = Static<typeof JobConfig>;

/** Every limit that can change as a run goes. A run has those that its config has. */
export const JobLimits = Type.Object(ofAllJobs('limits'));
export type JobLimits = Static<typeof JobLimits>;
