import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../../rules/text.js';
import { packageFile } from '../../system/paths.js';
import { bodyOf, cih, startCih, until } from './cih.js';
import { PROJECT } from './project.js';
import { git, newRepo } from './repo.js';
import { scratch } from './scratch.js';

export const ONE_ITERATION = ['--mode', 'fixed-N', '--iterations', '1'];
export const UNTIL_CONVERGED = ['--mode', 'until-converged'];

/**
 * A repo, a state folder and a scripted agent. The script has `audits` by iteration, a `cost` for
 * each call, and steps under `role` or `charter/role`: one, or a list with one for each call. A step
 * may have `files`, `prepends`, `answer`, `print`, `exit`, `runs`, and `after`: a list of calls that must
 * have started, or names that the test must have released.
 */
export function scriptedRun(script: object, files: Record<string, string> = PROJECT) {
  const repo = newRepo(files);
  const folder = scratch();
  const stateDir = join(folder, 'state');
  writeFileSync(join(folder, 'script.json'), JSON.stringify(script));
  writeFileSync(join(folder, 'calls.jsonl'), '');

  const agent = [process.execPath, packageFile('test', 'support', 'scripted-agent.mjs'), folder];
  const agentCommand = agent.map(shellWord).join(' ');
  const where = ['--state-dir', stateDir, '--json'];
  const runArgs = ['run', '--target-repo', repo, '--agent-command', agentCommand, ...where];
  // The agent logs its calls outside its workspace.
  const env: Record<string, string> = { CIH_SANDBOX: 'off' };

  const log = () =>
    readFileSync(join(folder, 'calls.jsonl'), 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const calls = (name?: string) =>
    log().filter((call) => !call.ended && (!name || call.name === name));

  return {
    ...{ repo, folder, stateDir, env, agentCommand, runArgs, log, calls },
    finished: () =>
      log()
        .filter((call) => call.ended)
        .map((call) => call.name),
    run: (...args: string[]) => cih([...runArgs, ...args], { env }),
    start: (...args: string[]) => startCih([...runArgs, ...args], { env }),
    command: (...args: string[]) => cih([...args, ...where], { env }),
    release: (name: string) => writeFileSync(join(folder, name), ''),
    reached: (name: string, times = 1) => until(() => calls(name)[times - 1]),
    body: (path: string) => bodyOf(stateDir, path),
    subjects: (branch: string) =>
      git(repo, 'log', '--reverse', '--format=%s', `main..${branch}`).split('\n').filter(Boolean),
  };
}
