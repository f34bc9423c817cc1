import { execFileSync } from 'node:child_process';

/** Runs npm with the extra certificates that the global set-up hides from other Node processes. */
export function npm(cwd: string, ...args: string[]) {
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: process.env.TEST_EXTRA_CA_CERTS };
  return execFileSync('npm', args, { cwd, env, encoding: 'utf8', stdio: 'pipe', timeout: 280_000 });
}
