import { type Static, type TSchema, Type } from '@sinclair/typebox';
import { StoppedReason } from './events.js';
import { JobConfig, ofAllJobs } from './jobs.js';
import { OrNull, Text } from './parts.js';

const StateFileHeader = Type.Object({
  schema_version: Type.Literal(1),
  run_id: Text,
  iteration_id: OrNull(Text),
  team_id: OrNull(Text),
  attempt_id: OrNull(Text),
  status: Text,
  owner: Text,
  created_at: Text,
  updated_at: Text,
});
export type StateFileHeader = Static<typeof StateFileHeader>;

const BODIES = {
  run: Type.Object({
    config: JobConfig,
    summary: Type.Object({ iterations_run: Type.Integer(), stopped_reason: OrNull(StoppedReason) }),
  }),
  ...ofAllJobs('stateFiles'),
};

export type StateFileName = keyof typeof BODIES;
export type BodyOf<Name extends StateFileName> = Static<(typeof BODIES)[Name]>;

/** The canonical JSON files, by name. */
export const stateFileSchemas: Record<string, TSchema> = Object.fromEntries(
  Object.entries(BODIES).map(([name, body]) => [
    name,
    Type.Object({ ...StateFileHeader.properties, body }),
  ]),
);
