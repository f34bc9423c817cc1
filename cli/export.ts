import type { Command } from 'commander';
import { rebuild } from '../client/history.js';
import { say } from '../system/terminal.js';
import { type ClusterRunFlags, clusterRunCommand, stateDirOf } from './input/state-dir.js';
import { printStatus } from './output/result.js';

export function register(command: Command): void {
  const description = "Rebuild the state files and the report from the run's workflow history.";
  clusterRunCommand(command, description, 'cih export --state-dir ~/runs/friday')
    .option('--json', "print the run's status as JSON")
    .action(async (flags: ClusterRunFlags) => {
      const stateDir = await stateDirOf(flags);
      const view = await rebuild(stateDir, { ...flags, say });
      say(`Rebuilt the state files in ${stateDir}`);
      printStatus(stateDir, view, flags.json);
    });
}
