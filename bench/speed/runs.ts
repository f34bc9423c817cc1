import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { statePaths } from '../../state/paths.js';
import { packageFile } from '../../system/paths.js';
import { processesUnder } from '../chaos/processes.js';
import { median, seconds } from '../timing.js';
import {
  abandon,
  assertAllLanded,
  countOf,
  logged,
  ONE_ITERATION,
  onStage,
  succeeds,
} from './setting.js';

const SAMPLE_MS = 200;
const STARTS = 5;
const COMMANDS = 9;
const SET_UPS = 3;
const SYNC_ROUNDS = 3;
const RAM_DISK = '/dev/shm';

export interface Iteration {
  seconds: number;
  wholeSuiteRuns: number;
  pytestStarts: number;
  gitStarts: number;
  /** The peaks of the command and its server, added. Not a number where there is no /proc. */
  megabytes: number;
}

export function peakMegabytes(pid: number | undefined): number | null {
  try {
    const kibibytes = /^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
    return kibibytes ? (Number(kibibytes) * 1024) / 1e6 : null;
  } catch {
    return null;
  }
}

export function runIteration(
  teams: number,
  callSeconds: number,
  build?: string,
): Promise<Iteration> {
  return onStage({ teams, callSeconds, build }, async (stage) => {
    let peaks = [Number.NaN, Number.NaN];
    const took = await seconds(async () => {
      const run = stage.run(...ONE_ITERATION, '--max-teams-per-iteration', `${teams}`);
      await logged(stage, run, /^start /);

      const server = processesUnder(run.pid ?? 0).find(({ command }) =>
        command.includes('start-dev'),
      );
      const pids = [run.pid, server?.pid];
      const sampler = setInterval(() => {
        peaks = peaks.map((earlier, index) => peakMegabytes(pids[index]) ?? earlier);
      }, SAMPLE_MS);
      await succeeds(run).finally(() => clearInterval(sampler));
    });
    assertAllLanded(stage, teams);
    const megabytes = peaks.reduce((sum, peak) => sum + peak);
    return {
      seconds: took,
      wholeSuiteRuns: countOf(stage, 'whole'),
      pytestStarts: countOf(stage, 'suite'),
      gitStarts: readFileSync(statePaths(stage.stateDir).gitLog, 'utf8').split('\n').length - 1,
      megabytes,
    };
  });
}

/** Each start has a new state folder. A first one, which is not counted, warms the caches. */
export function timeStart(): Promise<number> {
  return onStage({ teams: 1, callSeconds: 60 }, async (stage) => {
    const times: number[] = [];
    for (let round = 0; round <= STARTS; round++) {
      const earlier = stage.log().length;
      const began = performance.now();
      const run = stage.run(...ONE_ITERATION);
      await logged(stage, run, /^start /, earlier);
      times.push((performance.now() - began) / 1000);
      await abandon(stage, run);
    }
    return median(times.slice(1));
  });
}

/** `status` reads a finished run of four teams. */
export function timeCommands(): Promise<{ help: number; status: number }> {
  return onStage({ teams: 4, callSeconds: 0 }, async (stage) => {
    await succeeds(stage.run(...ONE_ITERATION));
    const askForHelp = [packageFile('dist', 'cli', 'main.js'), '--help'];
    const help: number[] = [];
    const status: number[] = [];
    for (let round = 0; round < COMMANDS; round++) {
      help.push(
        await seconds(() => succeeds(spawn(process.execPath, askForHelp, { stdio: 'ignore' }))),
      );
      status.push(await seconds(() => succeeds(stage.cih('status'))));
    }
    return { help: median(help), status: median(status) };
  });
}

async function timeIterationIn(folder: string): Promise<number> {
  const disk = mkdtempSync(join(folder, 'cih-bench-'));
  try {
    return await onStage({ teams: 4, callSeconds: 0, sandbox: 'off', disk }, async (stage) => {
      const took = await seconds(() => succeeds(stage.run(...ONE_ITERATION)));
      assertAllLanded(stage, 4);
      return took;
    });
  } finally {
    rmSync(disk, { recursive: true, force: true });
  }
}

/** An iteration on the disk, by turns with one in memory, where a sync is free. Null with no RAM disk. */
export async function timeSyncing(): Promise<{ onDisk: number; inMemory: number } | null> {
  if (!existsSync(RAM_DISK)) return null;
  const onDisk: number[] = [];
  const inMemory: number[] = [];
  for (let round = 0; round < SYNC_ROUNDS; round++) {
    onDisk.push(await timeIterationIn(tmpdir()));
    inMemory.push(await timeIterationIn(RAM_DISK));
  }
  return { onDisk: median(onDisk), inMemory: median(inMemory) };
}

/** From the audit's answer to the planner's start, by turns with `git worktree add`. */
export function timeSetUp(files: number): Promise<{ team: number; plain: number }> {
  return onStage({ teams: 1, callSeconds: 0, files }, async (stage) => {
    stage.git('repack', '-adq');
    const team: number[] = [];
    const plain: number[] = [];
    for (let round = 0; round < SET_UPS; round++) {
      const earlier = stage.log().length;
      const run = stage.run(...ONE_ITERATION);
      await logged(stage, run, /^end .*high-planner/, earlier);
      team.push(await seconds(() => logged(stage, run, /^start .*\/planner/, earlier)));
      await abandon(stage, run);

      const worktree = join(stage.folder, `plain-${round}`);
      plain.push(await seconds(() => stage.git('worktree', 'add', '-q', '--detach', worktree)));
    }
    return { team: median(team), plain: median(plain) };
  });
}
