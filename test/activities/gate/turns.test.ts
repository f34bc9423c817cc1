import { expect, test } from 'vitest';
import { goFirst, inTurn } from '../../../activities/gate/turns.js';
import type { Scope } from '../../../activities/process/scope.js';
import { newScope } from '../../support/scratch.js';

test('a free slot goes to the merge queue, then to the work that began first', async () => {
  const line = { name: 'one wide', width: 1 };
  const cancel = new AbortController();
  const [old, young, queue] = [newScope(), newScope(), newScope()];
  const order: string[] = [];
  const enter = (name: string, scope: Scope) => inTurn(line, scope, async () => order.push(name));
  await enter('alone', old);
  goFirst(queue);

  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  const failing = inTurn(line, newScope(), () => held.then(() => Promise.reject(Error('failed'))));
  const cancelled = enter('cancelled', newScope(cancel.signal));
  const waiting = [enter('young', young), enter('old', old), enter('queue', queue)];
  cancel.abort(Error('gave up'));
  await expect(cancelled).rejects.toThrow('gave up');
  expect(order).toEqual(['alone']);

  release();
  await expect(failing).rejects.toThrow('failed');
  await Promise.all(waiting);
  await enter('afterwards', young);
  expect(order).toEqual(['alone', 'queue', 'old', 'young', 'afterwards']);
});
