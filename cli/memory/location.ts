import { relative } from 'node:path';
import type { Command } from 'commander';
import { memoryDirOf } from '../../activities/memory/corpus/folder.js';
import type { FileProblem } from '../../activities/memory/corpus/validate.js';
import { currentRepo } from '../../client/runs.js';
import { loadDotEnv, repoFromEnv } from '../../config/dot-env.js';
import { domainsFor } from '../../config/ticket/profile.js';
import { BadInput } from '../../schemas/errors.js';
import { statAt } from '../../system/files.js';
import { realPath } from '../../system/paths.js';
import { oneLine } from '../../system/text.js';

export interface MemoryFlags {
  targetRepo?: string;
  memoryDir?: string;
  profile?: string;
  json?: boolean;
}

export interface MemoryLocation {
  repo: string;
  memoryDir: string;
  /** The repo's domains, if it lists them. */
  allowed: string[] | null;
}

export function memoryCommand(
  memory: Command,
  name: string,
  description: string,
  examples: string[],
): Command {
  const lines = examples.map((example) => `\n  cih memory ${name} ${example}`);
  return memory
    .command(name)
    .description(description)
    .option('--target-repo <dir>', 'the repo (default: CHT_CORE_PATH, or this)')
    .option('--memory-dir <dir>', "its memory (default: the repo's agent-memory)")
    .option('--profile <name>', "for the domains: cht, or a YAML file (default: the repo's own)")
    .option('--json', 'print the result as JSON')
    .addHelpText('after', `\nExamples:${lines.join('')}`);
}

export async function memoryLocationOf(flags: MemoryFlags): Promise<MemoryLocation> {
  await loadDotEnv('.');
  const repo = realPath(flags.targetRepo ?? repoFromEnv(process.env) ?? currentRepo());
  if (!(await statAt(repo))?.isDirectory()) {
    throw new BadInput(`target ${repo} is not a folder; name a checkout with --target-repo`);
  }
  const memoryDir = realPath(memoryDirOf(repo, flags.memoryDir ?? null));
  if ((await statAt(memoryDir))?.isDirectory() === false) {
    throw new BadInput(`the memory ${memoryDir} is not a folder; name one with --memory-dir`);
  }
  const { domains } = await domainsFor(repo, flags.profile ?? null, process.env);
  return { repo, memoryDir, allowed: domains };
}

/** For a command that would otherwise take a mistyped folder for an empty one. */
export async function requireMemory({ memoryDir }: MemoryLocation): Promise<void> {
  if (await statAt(memoryDir)) return;
  throw new BadInput(
    `there is no memory at ${memoryDir}; name one with --memory-dir, or start one with cih memory distill`,
  );
}

/** Relative to the current folder, if it is inside it. */
export function displayPath(path: string): string {
  const near = relative(realPath('.'), path);
  return oneLine(near.startsWith('..') || near === '' ? path : near, 1000);
}

export function problemLine({ file, line, message }: FileProblem): string {
  return `${displayPath(file)}:${line}: ${oneLine(message, 2000)}`;
}
