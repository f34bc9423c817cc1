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
process.on('disconnect', () => process.exit());
process.send?.('ready');
