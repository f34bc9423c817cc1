import { type Command, Option } from 'commander';
import { fleetSettings } from '../client/fleet-settings.js';
import { OptimizeFlags } from '../schemas/optimize/config.js';
import { addSchemaOptions, givenFlags } from './input/options.js';
import { addQuietOptions, addStartOptions, type StartFlags, startJob } from './running/start.js';

const EXAMPLES = `
Examples:
  cih optimize --check fleet.yaml
  cih optimize fleet.yaml
  cih optimize fleet.yaml --budget-usd 20 --max-duration 8h --detach`;

export function register(command: Command): void {
  command
    .description(
      "Let a fleet of coders compete to improve one program's score, or go on with that run. Flags win over the file.",
    )
    .argument('<FLEET.yaml>', 'names the problem, the coders and the budget');
  addQuietOptions(addStartOptions(addSchemaOptions(command, OptimizeFlags)))
    .addOption(
      new Option(
        '--check',
        'validate the files and evaluate the baseline, with no coder',
      ).conflicts('detach'),
    )
    .addHelpText('after', EXAMPLES)
    .action(async (file: string, flags: StartFlags & { check?: boolean }) => {
      const given = await fleetSettings(file, givenFlags(command, OptimizeFlags));
      if (!flags.check) return startJob(given, flags);
      await (await import('./optimize/check.js')).checkFleet(given, flags.json);
    });
}
