import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { enqueue, prioritize } from '../../../activities/gate/slot-queue.js';
import type { Scope } from '../../../activities/process/scope.js';
import { newScope } from '../../support/scratch.js';

test('a free slot goes to the merge queue, then to the work that began first', async () => {
  const oneSlot = { name: 'priority', concurrency: 1 };
  const cancel = new AbortController();
  const [old, young, queue] = [newScope(), newScope(), newScope()];
  const order: string[] = [];
  const enter = (name: string, scope: Scope) =>
    enqueue(oneSlot, scope, async () => order.push(name));
  await enter('alone', old);
  prioritize(queue);

  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  const failing = enqueue(oneSlot, newScope(), () =>
    held.then(() => Promise.reject(Error('failed'))),
  );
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

test('work that is aborted while it runs keeps its slot until it has ended', async () => {
  const oneSlot = { name: 'abort', concurrency: 1 };
  const cancel = new AbortController();
  const order: string[] = [];
  const aborted = enqueue(oneSlot, newScope(cancel.signal), async () => {
    await once(cancel.signal, 'abort');
    await setImmediate();
    order.push('cleaned up');
  });
  const next = enqueue(oneSlot, newScope(), async () => order.push('next'));

  cancel.abort();

  await Promise.all([aborted, next]);
  expect(order).toEqual(['cleaned up', 'next']);
});
