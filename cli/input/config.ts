import type { Command } from 'commander';
import { Config } from '../../schemas/config.js';
import { normalized } from '../../state/config.js';
import { readRunJson } from '../../state/user-file.js';
import { addSchemaOptions, givenFlags } from './options.js';

export function addConfigOptions(command: Command): Command {
  return addSchemaOptions(command, Config).option(
    '--from-run-json <file>',
    'read the config from a run.json; flags win over it',
  );
}

/** The settings that the user gave, in flags or a file, and no defaults. */
export async function givenConfig(command: Command): Promise<Record<string, unknown>> {
  const file: string | undefined = command.opts().fromRunJson;
  const fromFile = file === undefined ? {} : normalized(await readRunJson(file));
  return normalized({ ...fromFile, ...givenFlags(command, Config) });
}
