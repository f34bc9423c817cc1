import { setTimeout as sleep } from 'node:timers/promises';
import { awakeTimer } from '../../activities/process/awake-timer.js';
import { childEnvironment, type Environment } from '../../activities/process/environment.js';
import { type ProcessResult, runProcess, shell } from '../../activities/process/run.js';
import type { Scope } from '../../activities/process/scope.js';
import { messageOf } from '../../schemas/errors.js';
import { SEARCH_ATTRIBUTES } from '../../schemas/search-attributes.js';
import { DATABASE } from '../../state/paths.js';
import { homeFolder } from '../../system/paths.js';
import { isServing } from './api.js';
import { LOOPBACK, type Ports } from './ports.js';

const PRAGMAS = ['journal_mode=WAL', 'synchronous=FULL', 'locking_mode=EXCLUSIVE'];

const SETTINGS = {
  // The defaults suit a large cluster, and add a wait to every activity, child and iteration.
  'history.workflowIdReuseMinimalInterval': '0s',
  'history.timerProcessorMaxTimeShift': '10ms',
  'history.transferProcessorMaxPollRPS': 1000,
  'history.timerProcessorMaxPollRPS': 1000,
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
  // An activity goes straight back to the worker that asked for it, past the queue.
  'system.enableActivityEagerExecution': true,
  // A new database's retention must be in force before its first workflow ends.
  'system.namespaceCacheRefreshInterval': '1s',
  'frontend.enableServerVersionCheck': false,
};

export const DYNAMIC_CONFIG_FLAGS = Object.entries(SETTINGS).flatMap(([key, value]) => [
  '--dynamic-config-value',
  `${key}=${JSON.stringify(value)}`,
]);

/** Newer versions of the UI fetch news from the web; older ones do not know this flag. */
export const NO_NEWS = '--ui-disable-news-fetch';

const START_SECONDS = 120;
const POLL_MS = 15;

export interface ServerLaunch {
  program: string;
  folder: string;
  ports: Ports;
  scope: Scope;
  onLaunch?: () => void;
}

export interface ServerProcess {
  ended: Promise<ProcessResult>;
}

function serverArguments(ports: Ports): string[] {
  return [
    // The name is relative, because SQLite reads a path as a URI, where `?`, `#` and `%` are special.
    ...['server', 'start-dev', '--ip', LOOPBACK, '--db-filename', DATABASE, '--log-level', 'info'],
    ...['--port', `${ports.grpc}`, '--http-port', `${ports.http}`, '--ui-port', `${ports.ui}`],
    ...PRAGMAS.flatMap((pragma) => ['--sqlite-pragma', pragma]),
    ...Object.entries(SEARCH_ATTRIBUTES).flatMap(([name, type]) => [
      '--search-attribute',
      `${name}=${type}`,
    ]),
    ...DYNAMIC_CONFIG_FLAGS,
  ];
}

/** The user's TEMPORAL_* variables describe some other server. */
function serverEnvironment(): Environment {
  // The server does not start for a user with no passwd entry, unless it has these two.
  const user = { USER: process.env.USER || 'cih', HOME: homeFolder() };
  const entries = Object.entries({ ...childEnvironment(), ...user });
  return Object.fromEntries(entries.filter(([name]) => !name.startsWith('TEMPORAL_')));
}

export function whyEnded({ ending, exitCode, signal, stdout }: ProcessResult): string {
  if (ending === 'stopped') return `it was not ready after ${START_SECONDS} s`;
  if (signal) return `it was ended by ${signal}`;
  const lines = stdout.trim().split('\n');
  const errorLine = lines.findLast((line) => /^(error|panic)\b/i.test(line)) ?? lines.at(-1);
  return errorLine || `it exited with status ${exitCode}`;
}

// The server is stopped with SIGKILL. It has synced all that it acknowledged, and a graceful
// shutdown takes a second for no gain.
async function launchWith(flags: string[], launch: ServerLaunch): Promise<ServerProcess> {
  const { program, folder, ports, scope } = launch;
  const tooSlow = new AbortController();
  const timer = awakeTimer(START_SECONDS, () => tooSlow.abort());
  let holdsPort = false;

  const ended = runProcess(
    {
      argv: [...shell('exec "$0" "$@" 2>&1'), program, ...serverArguments(ports), ...flags],
      cwd: folder,
      env: serverEnvironment(),
      timeoutSeconds: Number.POSITIVE_INFINITY,
      stop: tooSlow.signal,
      onStart: launch.onLaunch,
      // An open port might be someone else's. Both the log and the banner say that it is ours,
      // and the log says so a second sooner.
      onLine(line) {
        holdsPort ||= line.endsWith(`:${ports.grpc}`) && /listener|Server:/.test(line);
      },
    },
    scope,
  );

  try {
    while (!(holdsPort && (await isServing(ports)))) {
      const result = await Promise.race([ended, sleep(POLL_MS)]);
      if (result) throw new Error(whyEnded(result));
    }
    return { ended };
  } finally {
    timer.cancel();
  }
}

/** Starts the server, and resolves once it serves. It ends when the scope does. */
export async function launchServer(launch: ServerLaunch): Promise<ServerProcess> {
  try {
    return await launchWith([NO_NEWS], launch);
  } catch (error) {
    if (!messageOf(error).includes(NO_NEWS)) throw error;
    return launchWith([], launch);
  }
}
