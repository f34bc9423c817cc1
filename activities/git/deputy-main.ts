// The deputy's own process; see deputy.ts.
import { messageOf } from '../../schemas/errors.js';
import type { Answer, Request } from './deputy.js';
import { invoke } from './invoke.js';

const running = new Map<number, AbortController>();

async function serve(request: Request): Promise<void> {
  if ('abort' in request) return running.get(request.abort)?.abort();

  const { id, invocation } = request;
  const stopper = new AbortController();
  running.set(id, stopper);
  const answer = await invoke(invocation, stopper.signal).then(
    (result): Answer => ({ id, result }),
    (error): Answer => ({ id, failure: messageOf(error) }),
  );
  running.delete(id);
  process.send?.(answer);
}

process.on('message', serve);
// It leads a process group, so its gits end with it. This signal lets them remove their locks.
process.on('disconnect', () => process.kill(-process.pid, 'SIGTERM'));
process.send?.('ready');
