import { execFileSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { orElse } from '../rules/or-else.js';

/** A process id alone can be reused, so the start time goes with it. */
export interface ProcessIdentity {
  host: string;
  pid: number;
  started: string;
}

/** Containers can share a host name and still number their processes apart. */
export const thisHost =
  `${hostname()} ${orElse(() => readlinkSync('/proc/self/ns/pid'), '')}`.trim();

const boot = orElse(() => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim(), '');

function startTimeOnLinux(pid: number): string | null {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields[0] === 'Z' ? null : `${boot} ${fields[19]}`;
}

function startTimeFromPs(pid: number): string | null {
  const line = execFileSync('ps', ['-o', 'stat=,lstart=', '-p', String(pid)], {
    encoding: 'utf8',
    env: { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' },
  }).trim();
  return line.startsWith('Z') ? null : line.replace(/^\S+\s+/, '');
}

/** Null if no such process runs. */
export function identify(pid: number): ProcessIdentity | null {
  const read = process.platform === 'linux' ? startTimeOnLinux : startTimeFromPs;
  const started = orElse(() => read(pid), null);
  return started ? { host: thisHost, pid, started } : null;
}

export function runsHere(identity: ProcessIdentity): boolean {
  return identity.host === thisHost && identify(identity.pid)?.started === identity.started;
}
