import { chmod, readFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import type { Command } from 'commander';
import { shellWord } from '../rules/text.js';
import { BadInput, codeOf, messageOf, Refusal } from '../schemas/errors.js';
import { readIfPresent, writeAtomically } from '../system/files.js';
import { homeFolder, packageFile } from '../system/paths.js';
import { sha256 } from '../system/sha256.js';
import { print, printJson } from '../system/terminal.js';

interface Flags {
  dest?: string;
  force?: boolean;
  json?: boolean;
}

const LAUNCHER = 'scripts/cih';

/** The hashes of what cih wrote, which tell an older version from a user's edit. */
const RECEIPT = '.installed';

function launcher(): string {
  return `#!/bin/sh
# Starts the cih that installed this skill, whether or not one is on PATH.
node=${shellWord(process.execPath)}
cih=${shellWord(packageFile('dist', 'cli', 'main.js'))}

[ -x "$node" ] || node=node
[ -f "$cih" ] && exec "$node" "$cih" "$@"
printf 'cih is no longer at %s; run cih install-skill again\\n' "$cih" >&2
exit 1
`;
}

/** Writes the skill into its folder. Returns the copies that it kept of edited files. */
export async function installSkill(folder: string, force: boolean): Promise<string[]> {
  const files = {
    'SKILL.md': await readFile(packageFile('cli', 'skill', 'SKILL.md'), 'utf8'),
    [LAUNCHER]: launcher(),
  };
  try {
    const copies = await backUpEdits(folder, files, force);
    for (const [name, text] of Object.entries(files))
      await writeAtomically(join(folder, name), text);
    await chmod(join(folder, LAUNCHER), 0o755);
    await writeAtomically(join(folder, RECEIPT), Object.values(files).map(sha256).join('\n'));
    return copies;
  } catch (error) {
    if (!codeOf(error)) throw error;
    throw new BadInput(`cannot install in ${folder}: ${messageOf(error)}; choose another --dest`);
  }
}

async function backUpEdits(
  folder: string,
  files: Record<string, string>,
  force: boolean,
): Promise<string[]> {
  const receipt = (await readIfPresent(join(folder, RECEIPT))) ?? '';
  const copies: string[] = [];

  for (const [name, text] of Object.entries(files)) {
    const path = join(folder, name);
    const found = await readIfPresent(path);
    if (found === null || found === text || receipt.includes(sha256(found))) continue;
    if (!force) {
      throw new Refusal(
        `${path} was edited, or is not cih's; add --force to replace it and keep a copy`,
      );
    }
    const copy = `${path}.${sha256(found).slice(0, 8)}.bak`;
    await writeAtomically(copy, await readFile(path));
    copies.push(copy);
  }
  return copies;
}

function skillsFolder(dest: string | undefined): string {
  if (dest === '') throw new BadInput('--dest is empty; give a folder, or drop it');
  if (dest === undefined) {
    return resolve(process.env.CLAUDE_CONFIG_DIR || join(homeFolder(), '.claude'), 'skills');
  }
  // Claude Code would not find a skill that lay directly in its own folder.
  return basename(resolve(dest)) === '.claude' ? resolve(dest, 'skills') : resolve(dest);
}

export function register(command: Command): void {
  command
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
