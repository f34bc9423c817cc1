import { type EmbeddedServer, startServer } from '../../workers/server/server.js';
import { onFinished, sharedFixture } from '../support/clean-up.js';
import { scratch } from '../support/scratch.js';

/** One embedded server for all tests of a file or a `describe`. It is filled in before the first. */
export function sharedServer(prepare = async (_stateDir: string) => {}) {
  const shared = { said: [] } as unknown as EmbeddedServer & { stateDir: string; said: string[] };
  sharedFixture(async () => {
    const stateDir = scratch();
    await prepare(stateDir);
    const server = await startServer(stateDir, (line) => shared.said.push(line));
    onFinished(server.stop);
    Object.assign(shared, server, { stateDir });
  });
  return shared;
}
