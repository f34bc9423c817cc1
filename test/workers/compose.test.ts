import { execFileSync } from 'node:child_process';
import { beforeAll, describe, expect, test } from 'vitest';
import { packageFile } from '../../system/paths.js';
import { needs } from '../support/needs.js';

interface Service {
  image?: string;
  command?: string[];
  container_name?: string;
  environment?: Record<string, string>;
  ports?: { host_ip: string; target: number }[];
  volumes?: { type: string; source: string; target: string }[];
  deploy?: { replicas: number };
}

// Compose itself reads the file. Nothing is started, for that would need a Docker engine.
describe.runIf(needs('docker-compose'))('docker-compose.yml', () => {
  let services: Record<string, Service>;

  beforeAll(() => {
    const json = execFileSync('docker-compose', ['config', '--format', 'json'], {
      cwd: packageFile(),
      env: { PATH: process.env.PATH, CIH_POSTGRES_PASSWORD: 'chosen' },
      encoding: 'utf8',
    });
    services = JSON.parse(json).services;
  });

  test('publishes the server and the UI on loopback, and nothing else', () => {
    const published = Object.entries(services).flatMap(([name, { ports = [] }]) =>
      ports.map((port) => `${name} ${port.host_ip}`),
    );

    expect(published).toEqual(['temporal 127.0.0.1', 'ui 127.0.0.1']);
  });

  test('workers can be scaled, share a state volume and reach the server', () => {
    const { worker, temporal } = services;

    expect(worker?.deploy?.replicas).toBeGreaterThan(1);
    expect(worker?.container_name).toBeUndefined();
    expect(worker?.volumes).toContainEqual(
      expect.objectContaining({ type: 'volume', target: '/state' }),
    );
    expect(worker?.environment?.TEMPORAL_ADDRESS).toBe(`temporal:${temporal?.ports?.[0]?.target}`);
  });

  test('the database, its schema and the server agree on the password and the version', () => {
    const { postgres, schema, temporal } = services;

    expect([
      postgres?.environment?.POSTGRES_PASSWORD,
      schema?.environment?.SQL_PASSWORD,
      temporal?.environment?.POSTGRES_PWD,
    ]).toEqual(['chosen', 'chosen', 'chosen']);
    expect(schema?.image?.split(':')[1]).toBe(temporal?.image?.split(':')[1]);
  });
});
