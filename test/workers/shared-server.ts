import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll } from 'vitest';
import { type EmbeddedServer, startServer } from '../../workers/server/server.js';

/** One embedded server for all tests of a file or a `describe`. It is filled in before the first. */
export function sharedServer(prepare = async (_stateDir: string) => {}) {
  const shared = { said: [] } as unknown as EmbeddedServer & { stateDir: string; said: string[] };
  beforeAll(async () => {
    const stateDir = realpathSync(mkdtempSync(join(tmpdir(), 'cih-test-')));
    await prepare(stateDir);
    const server = await startServer(stateDir, (line) => shared.said.push(line));
    Object.assign(shared, server, { stateDir });
    return async () => {
      await server.stop();
      rmSync(stateDir, { recursive: true });
    };
  });
  return shared;
}
