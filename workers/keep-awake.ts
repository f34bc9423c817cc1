import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

// Each prevents sleep for as long as `cat` runs, and `cat` runs until this process closes the pipe
// or dies. Only idle sleep is prevented: closing the lid still works.
const INHIBITORS: Partial<Record<NodeJS.Platform, [string, ...string[]]>> = {
  darwin: ['caffeinate', '-i', 'cat'],
  linux: ['systemd-inhibit', '--what=idle', '--who=cih', '--why=A run is in progress', 'cat'],
};

/** Prevents idle sleep where the system allows that, and returns a function that stops doing so. */
export function keepAwake(env = process.env, platform = process.platform): () => void {
  const inhibitor = INHIBITORS[platform];
  if (!inhibitor) return () => {};

  const [program, ...args] = inhibitor;
  // Detached, it has no terminal at which to ask for a password.
  const child = spawn(program, args, { env, stdio: ['pipe', 'ignore', 'ignore'], detached: true });
  const pipe = child.stdin as Socket | null;
  child.on('error', () => {}).unref();
  pipe?.on('error', () => {}).unref();
  return () => pipe?.destroy();
}
