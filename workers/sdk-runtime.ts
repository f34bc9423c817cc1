import { inspect } from 'node:util';
import { DefaultLogger, IllegalStateError, type LogEntry, Runtime } from '@temporalio/worker';
import { stderr } from '../system/terminal.js';

let installed = false;

function write({ level, message, meta }: LogEntry): void {
  if (!process.env.CIH_DEBUG) return;
  const details = meta ? inspect(meta, { breakLength: Number.POSITIVE_INFINITY }) : '';
  stderr.write(`temporal ${level} ${message} ${details}\n`);
}

/** The terminal and the signals belong to the command, so the SDK is kept away from both. */
export function installRuntime(): void {
  if (installed) return;
  installed = true;
  try {
    Runtime.install({
      logger: new DefaultLogger('WARN', write),
      telemetryOptions: { logging: { filter: { core: 'WARN', other: 'ERROR' }, forward: {} } },
      shutdownSignals: [],
    });
  } catch (error) {
    // A program that uses the library may have workers, and so a runtime, of its own.
    if (!(error instanceof IllegalStateError)) throw error;
  }
}
