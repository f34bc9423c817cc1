import type { JournalEvent } from '../../schemas/events.js';
import type { BodyOf, StateFileHeader, StateFileName } from '../../schemas/state-files.js';

/** Contents by path, relative to the state folder. */
export type FileContents = Record<string, string>;

/** Whether any new event passes the test. Always true when all files are to be written. */
export type Touched = (test: (event: JournalEvent) => boolean) => boolean;

export type Stamp = Pick<StateFileHeader, 'run_id' | 'status' | 'created_at' | 'updated_at'> &
  Partial<Pick<StateFileHeader, 'iteration_id' | 'team_id' | 'attempt_id'>>;

export function jsonFile<Name extends StateFileName>(
  folder: string,
  name: Name,
  stamp: Stamp,
  body: BodyOf<Name>,
): FileContents {
  const header: StateFileHeader = {
    schema_version: 1,
    run_id: stamp.run_id,
    iteration_id: stamp.iteration_id ?? null,
    team_id: stamp.team_id ?? null,
    attempt_id: stamp.attempt_id ?? null,
    status: stamp.status,
    owner: stamp.team_id ? 'team' : 'orchestrator',
    created_at: stamp.created_at,
    updated_at: stamp.updated_at,
  };
  return { [`${folder}${name}.json`]: `${JSON.stringify({ ...header, body }, null, 2)}\n` };
}
