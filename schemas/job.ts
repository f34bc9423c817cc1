import { type Static, Type } from '@sinclair/typebox';
import { ImproveConfig, ImproveLimits } from './config.js';
import { FleetLimits, OptimizeConfig } from './optimize/config.js';
import { TicketConfig } from './ticket/config.js';

/** Each job's config. The main job's has no `job` key. */
export const configSchemas = {
  improve: ImproveConfig,
  optimize: OptimizeConfig,
  ticket: TicketConfig,
};
export type Job = keyof typeof configSchemas;

export const JobConfig = Type.Union([ImproveConfig, OptimizeConfig, TicketConfig]);
export type JobConfig = Static<typeof JobConfig>;

/** Every limit that can change as a run goes. A run has those that its config has. */
export const JobLimits = Type.Object({ ...ImproveLimits.properties, ...FleetLimits.properties });
export type JobLimits = Static<typeof JobLimits>;
