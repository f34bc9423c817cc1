import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { childEnvironment } from '../activities/process/environment.js';
import { shellWord } from '../rules/text.js';
import { packageFile } from '../system/paths.js';

export interface Shape {
  teams: number;
  /** How many times each team's module can be improved. */
  rounds: number;
  callSeconds: number;
  /** Teams work in every so-manyth iteration; in the others, the audit finds only a trifle. */
  every?: number;
  /** Otherwise one team forgets its test at first, so that a refusal is part of the run. */
  flawless?: boolean;
  sandbox?: 'off' | 'auto';
  /** The folder for the repo and the state, if they are to lie on a disk of their own. */
  disk?: string;
  /** The folder of another build of cih, to run in the place of this one. */
  build?: string;
}

/** A small project that bench/agent.py can improve for as long as is wanted. */
export class Stage {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'cih-bench-')));
  readonly repo: string;
  readonly stateDir: string;
  readonly logFile = join(this.folder, 'log');

  constructor(
    private readonly shape: Shape,
    addFiles?: (repo: string) => void,
  ) {
    this.repo = join(shape.disk ?? this.folder, 'repo');
    this.stateDir = join(shape.disk ?? this.folder, 'state');
    mkdirSync(join(this.repo, 'tests'), { recursive: true });
    writeFileSync(this.logFile, '');
    const write = (name: string, text: string): void => writeFileSync(join(this.repo, name), text);
    for (let team = 0; team < shape.teams; team++)
      write(`m${team}.py`, 'def level():\n    return 0\n');
    write('tests/test_m0.py', 'import m0\n\n\ndef test_level():\n    assert m0.level() >= 0\n');
    write(
      'conftest.py',
      'import os\n\nwith open(os.environ["BENCH_LOG"], "a") as log:\n    log.write("suite\\n")\n',
    );
    addFiles?.(this.repo);

    this.git('init', '-q', '-b', 'main');
    this.git('add', '--all');
    this.git(
      '-c',
      'user.name=Bench',
      '-c',
      'user.email=bench@example.invalid',
      '-c',
      'commit.gpgsign=false',
      '-c',
      'gc.auto=0',
      'commit',
      '-qm',
      'base',
    );
  }

  git(...args: string[]): string {
    return execFileSync('git', args, {
      cwd: this.repo,
      env: childEnvironment(),
      encoding: 'utf8',
    }).trim();
  }

  /** `start CALL` and `end CALL` for each agent call, and `suite` for each run of pytest. */
  log(): string[] {
    return readFileSync(this.logFile, 'utf8').split('\n').slice(0, -1);
  }

  cih(...args: string[]): ChildProcess {
    const main = join(this.shape.build ?? packageFile(), 'dist', 'cli', 'main.js');
    const argv = [main, ...args, '--state-dir', this.stateDir];
    // The agent and the tests write their log outside the workspace.
    const log = { BENCH_LOG: this.logFile, CIH_SANDBOX_WRITABLE: this.logFile };
    // The user's own config file must not alter a measurement.
    const env = {
      ...process.env,
      XDG_CONFIG_HOME: this.folder,
      CIH_SANDBOX: this.shape.sandbox ?? 'off',
      ...log,
    };
    return spawn(process.execPath, argv, { env, stdio: 'ignore' });
  }

  run(...flags: string[]): ChildProcess {
    const { teams, rounds, callSeconds, every = 1, flawless = false } = this.shape;
    const agent = [
      'python3',
      '-S',
      packageFile('bench', 'agent.py'),
      callSeconds,
      teams,
      rounds,
      every,
      Number(flawless),
    ];
    const command = agent.map((word) => shellWord(String(word))).join(' ');
    return this.cih(
      'run',
      '--target-repo',
      this.repo,
      '--agent-command',
      command,
      '--budget-usd',
      '1000',
      ...flags,
    );
  }
}
