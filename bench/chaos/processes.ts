import { execFileSync } from 'node:child_process';

export interface Process {
  pid: number;
  parent: number;
  command: string;
}

/** The processes that descend from one that the caller started. */
export function processesUnder(root: number): Process[] {
  const table = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,command='], {
    encoding: 'utf8',
  });
  const all = [...table.matchAll(/^\s*(\d+)\s+(\d+)\s(.*)$/gm)].map(
    ([, pid, parent, command = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      command,
    }),
  );

  const processes = all.filter(({ parent }) => parent === root);
  for (const member of processes)
    processes.push(...all.filter(({ parent }) => parent === member.pid));
  return processes;
}

export function descendantsOf(root: number): number[] {
  return processesUnder(root).map(({ pid }) => pid);
}
