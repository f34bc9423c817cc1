import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

export interface Ports {
  grpc: number;
  http: number;
  ui: number;
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = createServer();
    probe.once('error', () => resolve(false));
    probe.listen(port, LOOPBACK, () => probe.close(() => resolve(true)));
  });
}

// These lie below the range that the system hands to outgoing connections, so none of those can
// take a port while the server restarts.
const LOWEST = 20_000;
const HIGHEST = 32_000;

async function areFree(ports: Ports): Promise<boolean> {
  return (await Promise.all(Object.values(ports).map(isFree))).every(Boolean);
}

export async function freePorts(preferred: Ports | null = null): Promise<Ports> {
  if (preferred && (await areFree(preferred))) return preferred;
  for (let tries = 0; tries < 100; tries++) {
    const first = randomInt(LOWEST, HIGHEST);
    const ports = { grpc: first, http: first + 1, ui: first + 2 };
    if (await areFree(ports)) return ports;
  }
  throw new Error(`no port between ${LOWEST} and ${HIGHEST} is free on ${LOOPBACK}`);
}
