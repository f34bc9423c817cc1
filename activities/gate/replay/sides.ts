import type { Recording } from '../../../rules/gate/replay/calls.js';
import type { Sides } from '../../../rules/gate/replay/differences.js';
import type { RecordRequest } from '../runners/runner.js';
import { Slots } from '../slots.js';
import type { Suite } from '../suite.js';

const NO_BENCHMARK_CALLS = {
  path: 'bench_command',
  name: 'the benchmark',
  skipped: 'none of its calls to changed code was recorded',
};

/** Everything runs in one slot, so that both sides see the same paths. */
export async function withSides<T>(
  suite: Suite,
  commits: Record<'old' | 'new', string>,
  requests: RecordRequest[],
  work: (sides: Sides) => Promise<T>,
): Promise<T> {
  // An install needs a slot of its own.
  for (const commit of Object.values(commits)) await suite.environments.folderFor(commit);

  const sidesIn = (held: number): Sides => ({
    replay: (side, trials, seed) =>
      suite.at(
        commits[side],
        async (checkout, { replayer }) => (await replayer?.replay(trials, seed, checkout)) ?? [],
        { held },
      ),

    async record(side) {
      const all: Recording = { calls: [], skipped: [] };
      for (const request of requests) {
        const found = await suite.at(
          commits[side],
          async (checkout, { replayer }) => replayer?.record(request, checkout),
          { held },
        );
        if ('command' in request.run && !found?.calls.length) all.skipped.push(NO_BENCHMARK_CALLS);
        all.calls.push(...(found?.calls ?? []));
        all.skipped.push(...(found?.skipped ?? []));
      }
      return all;
    },
  });
  return new Slots(suite.project, suite.scope).withOne((slot) => work(sidesIn(slot)), {});
}
