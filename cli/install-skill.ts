import { basename, join, resolve } from 'node:path';
import type { Command } from 'commander';
import { BadInput } from '../schemas/errors.js';
import { homeFolder } from '../system/paths.js';
import { installSkill } from './skill/install.js';
import { print, printJson } from './terminal.js';

interface Flags {
  dest?: string;
  force?: boolean;
  json?: boolean;
}

function skillsFolder(dest: string | undefined): string {
  if (dest === '') throw new BadInput('--dest is empty; give a folder, or drop it');
  if (dest === undefined) {
    return resolve(process.env.CLAUDE_CONFIG_DIR || join(homeFolder(), '.claude'), 'skills');
  }
  // Claude Code would not find a skill that lay directly in its own folder.
  return basename(resolve(dest)) === '.claude' ? resolve(dest, 'skills') : resolve(dest);
}

export function register(program: Command): void {
  program
    .command('install-skill')
    .description('Install the skill that lets Claude Code run cih with its own subagents.')
    .option('--dest <dir>', 'the skills folder (default: ~/.claude/skills)')
    .option('--force', 'replace files that were edited, and keep a copy of each')
    .option('--json', 'print where it is as JSON')
    .addHelpText('after', '\nExample:\n  cih install-skill')
    .action(async (flags: Flags) => {
      const folder = join(skillsFolder(flags.dest), 'cih');
      const copies = await installSkill(folder, flags.force ?? false);

      if (flags.json) return printJson({ skill_dir: folder, copies });
      for (const copy of copies) print(`Your version is kept as ${copy}`);
      print(`Installed ${join(folder, 'SKILL.md')}\nIn Claude Code, type /cih in your repo.`);
    });
}
