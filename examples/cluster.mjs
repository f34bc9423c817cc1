// Hands a run to a cluster's `cih worker`s, steers it, and leaves it to them.
//   TEMPORAL_ADDRESS=localhost:7233 node examples/cluster.mjs REPO STATE_DIR [AGENT_COMMAND]
import { startRun } from 'cih-temporal';

const [target_repo, state_dir, agent_command] = process.argv.slice(2);
const run = await startRun(
  { target_repo, state_dir, agent_command, mode: 'until-converged', max_duration: '8h' },
  { address: process.env.TEMPORAL_ADDRESS ?? 'localhost:7233', worker: false, source: 'example' },
);

await run.steer('Leave the public API as it is.');
await run.leave();
console.log(`${run.id} continues; see cih status --state-dir ${run.stateDir}`);
