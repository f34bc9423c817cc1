// The spawner's own process; see spawner.ts.
import { messageOf } from '../../schemas/errors.js';
import { invoke } from './invoke.js';
import type { SpawnerReply, SpawnerRequest } from './spawner.js';

const running = new Map<number, AbortController>();

async function serve(request: SpawnerRequest): Promise<void> {
  if ('abort' in request) return running.get(request.abort)?.abort();

  const { id, invocation } = request;
  const stopper = new AbortController();
  running.set(id, stopper);
  const answer = await invoke(invocation, stopper.signal).then(
    (result): SpawnerReply => ({ id, result }),
    (error): SpawnerReply => ({ id, failure: messageOf(error) }),
  );
  running.delete(id);
  process.send?.(answer);
}

process.on('message', serve);
// It leads a process group, so its gits end with it. This signal lets them remove their locks.
process.on('disconnect', () => process.kill(-process.pid, 'SIGTERM'));
process.send?.('ready');
