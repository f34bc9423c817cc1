// Times the merge queue with and without testing ahead: npx tsx bench/queue.ts [SUITE SECONDS] [SUITES AT ONCE]
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { JournalFollower } from '../client/follow.js';
import { Stage } from './stage.js';

const CHANGES = 4;
const [suiteSeconds = 10, atOnce = CHANGES] = process.argv.slice(2).map(Number);

// It sleeps only where changes are stacked. Slow gates would let the changes in one by one, and
// the figure would be theirs.
const SLOW_TEST = `import time

${Array.from({ length: CHANGES }, (_, team) => `import m${team}`).join('\n')}


def test_slow():
    if sum(module.level() for name, module in globals().items() if name[0] == "m") > 1:
        time.sleep(${suiteSeconds})
`;

/** From the first change's entry into the queue to the last one's landing. */
async function secondsInQueue(suites: number): Promise<number> {
  const stage = new Stage({ teams: CHANGES, rounds: 1, callSeconds: 0, flawless: true }, (repo) =>
    writeFileSync(join(repo, 'tests', 'test_slow.py'), SLOW_TEST),
  );
  const flags = ['--mode', 'fixed-N', '--iterations', '1', '--max-parallel-suites', String(suites)];
  await once(stage.run(...flags), 'exit');

  const entered: number[] = [];
  const landed: number[] = [];
  await new JournalFollower(stage.stateDir, (event) => {
    const at = Date.parse(event.at);
    if (event.type === 'stage_entered' && event.stage === 'queue') entered.push(at);
    if (event.type === 'landed') landed.push(at);
  }).poll();
  if (landed.length !== CHANGES) throw new Error(`not every change landed; see ${stage.folder}`);

  const seconds = (Math.max(...landed) - Math.min(...entered)) / 1000;
  const runs = stage.log().filter((line) => line === 'suite').length;
  console.log(`max_parallel_suites ${suites}: ${seconds.toFixed(1)} s, ${runs} starts of pytest`);
  rmSync(stage.folder, { recursive: true, force: true });
  return seconds;
}

const ratio = (await secondsInQueue(1)) / (await secondsInQueue(atOnce));
console.log(`${CHANGES} changes, a suite of ${suiteSeconds} s: ${ratio.toFixed(2)} times as fast`);
