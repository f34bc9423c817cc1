import { existsSync, rmSync } from 'node:fs';
import { writeAtomically } from '../system/files.js';
import { statePaths } from './paths.js';

// A workflow does not cancel the steps that it must complete, such as a landing. Those learn of
// a stop from this file, and then get only a short time to finish.

export function requestStop(stateDir: string): Promise<void> {
  return writeAtomically(statePaths(stateDir).stopping, '', 'lazily');
}

export function isStopRequested(stateDir: string): boolean {
  return existsSync(statePaths(stateDir).stopping);
}

export function clearStopRequest(stateDir: string): void {
  if (isStopRequested(stateDir)) rmSync(statePaths(stateDir).stopping, { force: true });
}
