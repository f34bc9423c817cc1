import { basename } from 'node:path';
import type { Command } from 'commander';
import type { EntryFile } from '../../activities/memory/corpus/entry-file.js';
import { readDrafts } from '../../activities/memory/corpus/folder.js';
import { promote } from '../../activities/memory/corpus/promote.js';
import { slug } from '../../rules/memory/words.js';
import { BadInput } from '../../schemas/errors.js';
import { UNKNOWN_DOMAIN } from '../../schemas/memory/entry.js';
import { realPath } from '../../system/paths.js';
import { printJsonOrText } from '../../system/terminal.js';
import {
  displayPath,
  type MemoryFlags,
  memoryCommand,
  memoryLocationOf,
  problemLine,
  requireMemory,
} from './location.js';

function draftNamed(name: string, drafts: EntryFile[], memoryDir: string): string {
  const real = realPath(name);
  const found = drafts.filter(
    ({ path, entry }) =>
      path === real ||
      path.endsWith(`/${name}`) ||
      [basename(path, '.md'), basename(path).split('-')[0], entry?.header.id].includes(name),
  );
  const [only, ...more] = found.map(({ path }) => path);
  if (only && more.length === 0) return only;
  throw new BadInput(
    only
      ? `${name} fits several drafts; name one of ${[only, ...more].map(displayPath).join(', ')}`
      : `${name} is no draft in ${displayPath(memoryDir)}/_pending; give the path, id or number of one that lies there`,
  );
}

async function run(names: string[], flags: MemoryFlags & { all?: boolean }): Promise<void> {
  if (names.length > 0 === Boolean(flags.all)) {
    throw new BadInput('either name the drafts to promote, or give --all');
  }
  const location = await memoryLocationOf(flags);
  await requireMemory(location);
  const drafts = await readDrafts(location.memoryDir);
  const unknown = drafts
    .filter(({ keys }) => flags.all && slug(keys.domain ?? '') === UNKNOWN_DOMAIN)
    .map(({ path }) => path);
  const chosen = flags.all
    ? drafts.map(({ path }) => path).filter((path) => !unknown.includes(path))
    : names.map((name) => draftNamed(name, drafts, location.memoryDir));

  const result = await promote(location.memoryDir, [...new Set(chosen)], location.allowed);
  const refused = new Set(result.problems.map(({ file }) => file));
  const lines = [
    ...result.promoted.map(({ to }) => `Promoted ${displayPath(to)}`),
    ...result.problems.map(problemLine),
    ...[...refused].map((path) => `Not promoted: ${displayPath(path)}`),
    ...unknown.map(
      (path) => `Left ${displayPath(path)}: its domain is unknown; set it in the file`,
    ),
  ];
  printJsonOrText(
    flags.json,
    { ...result, unknown_domain: unknown },
    lines.join('\n') || 'There are no drafts.',
  );
  if (refused.size > 0) process.exitCode = 1;
}

export function addPromote(memory: Command): void {
  const description = 'Move valid drafts into the corpus. It never overwrites an entry.';
  memoryCommand(memory, 'promote', description, ['9426', '--all'])
    .argument('[DRAFT...]', "a draft's path, id or issue number")
    .option('--all', 'every draft whose domain is known')
    .action(run);
}
