import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { readOrEmpty } from '../../system/files.js';
import { identify, type ProcessIdentity, runsHere } from '../../system/process-identity.js';

/** No process id is reused within this time. */
const PID_REUSE_MS = 3000;

/** A process that cih started, with its descendants. */
export interface ProcessTree {
  /** Leads the process group. */
  leader: ProcessIdentity | null;
  /** Inherited through the environment, so it finds descendants that left the group. */
  tag: string;
}

/** The variable is named for the tag, so that nested process trees each keep their own. */
export function tagVariable(tag: string): string {
  return `CIH_FAMILY_${tag}`;
}

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended already.
  }
}

function allProcesses(): string[] {
  if (process.platform !== 'linux') return [];
  return readdirSync('/proc').filter((name) => /^\d+$/.test(name));
}

/** Gives the processes that run now, for a later search to skip; none once an id may be reused. */
export function listProcesses(): () => Set<string> {
  const [pids, at] = [allProcesses(), performance.now()];
  return () => new Set(performance.now() - at < PID_REUSE_MS ? pids : []);
}

function isRunning(pid: string, group: number): boolean {
  const stat = readOrEmpty(`/proc/${pid}/stat`);
  const [state = '', , ownGroup] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return Number(ownGroup) === group && 'RD'.includes(state);
}

/** Stops a group. A process that is in the middle of a write stops only after it. */
export async function suspendGroup(group: number): Promise<void> {
  signalProcess(-group, 'SIGSTOP');
  for (let round = 0; round < 200; round++) {
    await sleep(5);
    if (!allProcesses().some((pid) => isRunning(pid, group))) return;
  }
}

function processesTagged(tag: string, preexisting: Set<string>): number[] {
  const mark = `${tagVariable(tag)}=`;
  return allProcesses()
    .filter((pid) => !preexisting.has(pid) && readOrEmpty(`/proc/${pid}/environ`).includes(mark))
    .map(Number);
}

/** Kills the tree by process id, and waits until it is gone. `preexisting` ids are not searched. */
export async function killProcessTree(
  { leader, tag }: ProcessTree,
  preexisting = new Set<string>(),
): Promise<void> {
  if (leader && runsHere(leader)) signalProcess(-leader.pid, 'SIGKILL');

  // A dying process shows no environment, so those that were found are remembered.
  let dying = leader ? [leader] : [];
  for (let round = 0; round < 200; round++) {
    const found = processesTagged(tag, preexisting);
    dying = [...dying.filter(runsHere), ...found.flatMap((pid) => identify(pid) ?? [])];
    if (dying.length === 0) return;
    for (const pid of found) signalProcess(pid, 'SIGKILL');
    await sleep(round < 5 ? 2 : 10);
  }
}
