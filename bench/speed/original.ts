import { spawn } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { childEnvironment } from '../../activities/process/environment.js';
import { shellWord } from '../../rules/text.js';
import { packageFile } from '../../system/paths.js';
import { seconds } from '../timing.js';
import { assertAllLanded, countOf, onStage, succeeds } from './setting.js';

export interface OriginalRun {
  seconds: number;
  calls: number;
  pytestRuns: number;
}

const GIT_SETTINGS = '[user]\nname = Bench\nemail = bench@example.invalid\n';

/** One iteration of the Python original, with a stand-in `claude` first on its PATH. */
export function runOriginal(
  program: string,
  teams: number,
  callSeconds: number,
): Promise<OriginalRun> {
  return onStage({ teams, callSeconds }, async (stage) => {
    const { folder, repo, stateDir, logFile } = stage;
    const bin = join(folder, 'bin');
    for (const each of [bin, stateDir]) mkdirSync(each);

    const script = packageFile('bench', 'speed', 'claude.py');
    const words = [script, `${callSeconds}`, `${teams}`, join(stateDir, 'worktrees')];
    const claude = `#!/bin/sh\nexec python3 -S ${words.map(shellWord).join(' ')} "$@"\n`;
    writeFileSync(join(bin, 'claude'), claude, { mode: 0o755 });
    writeFileSync(join(folder, '.gitconfig'), GIT_SETTINGS);

    // It has no flag for the number of teams.
    const places = { target_repo: repo, state_dir: stateDir };
    const config = { mode: 'fixed-N', iterations: 1, max_teams_per_iteration: teams, ...places };
    const file = join(folder, 'run.json');
    writeFileSync(file, JSON.stringify({ schema_version: 1, body: config }));

    const PATH = [bin, childEnvironment().PATH].join(delimiter);
    // Red and green differ in one byte and are written in one second, so bytecode would go stale.
    const env = { PATH, HOME: folder, BENCH_LOG: logFile, PYTHONDONTWRITEBYTECODE: '1' };
    const took = await seconds(() =>
      succeeds(spawn(program, ['--from-run-json', file], { env, stdio: 'ignore' })),
    );
    assertAllLanded(stage, teams);
    return { seconds: took, calls: countOf(stage, 'start'), pytestRuns: countOf(stage, 'suite') };
  });
}
