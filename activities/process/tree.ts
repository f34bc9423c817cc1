import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { identify, type ProcessIdentity, runsHere } from '../../system/process-identity.js';

const CENSUS_HOLDS_MS = 3000;

/** A process that cih started, with its descendants. */
export interface ProcessTree {
  /** Leads the process group. */
  leader: ProcessIdentity | null;
  /** Inherited through the environment, so it finds descendants that left the group. */
  tag: string;
}

/** The variable is named for the tag, so that nested families each keep their own. */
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

/** The processes that run now. For as long as no id can have come round again, they need no search. */
export function listProcesses(): () => Set<string> {
  const [pids, at] = [allProcesses(), performance.now()];
  return () => new Set(performance.now() - at < CENSUS_HOLDS_MS ? pids : []);
}

function isAtWork(pid: string, group: number): boolean {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state = '', , ownGroup] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return Number(ownGroup) === group && 'RD'.includes(state);
  } catch {
    return false;
  }
}

/** Stops a group. A process that is in the middle of a write stops only after it. */
export async function suspendGroup(group: number): Promise<void> {
  signalProcess(-group, 'SIGSTOP');
  for (let round = 0; round < 200; round++) {
    await sleep(5);
    if (!allProcesses().some((pid) => isAtWork(pid, group))) return;
  }
}

function carriers(tag: string, strangers: Set<string>): number[] {
  const mark = `${tagVariable(tag)}=`;
  return allProcesses()
    .filter((pid) => {
      try {
        return !strangers.has(pid) && readFileSync(`/proc/${pid}/environ`).includes(mark);
      } catch {
        return false;
      }
    })
    .map(Number);
}

/** Kills the family by process id, and waits until it is gone. `strangers` are older than it is. */
export async function killProcessTree(
  { leader, tag }: ProcessTree,
  strangers = new Set<string>(),
): Promise<void> {
  if (leader && runsHere(leader)) signalProcess(-leader.pid, 'SIGKILL');

  // A dying process shows no environment, so those that were found are remembered.
  let dying = leader ? [leader] : [];
  for (let round = 0; round < 200; round++) {
    const found = carriers(tag, strangers);
    dying = [...dying.filter(runsHere), ...found.flatMap((pid) => identify(pid) ?? [])];
    if (dying.length === 0) return;
    for (const pid of found) signalProcess(pid, 'SIGKILL');
    await sleep(round < 5 ? 2 : 10);
  }
}
