import type { Command } from 'commander';
import { glob } from 'tinyglobby';
import { type EntryFile, readEntry } from '../../activities/memory/corpus/entry-file.js';
import { isEntryName, readCorpus, readDrafts } from '../../activities/memory/corpus/folder.js';
import { problemsOf } from '../../activities/memory/corpus/validate.js';
import { count } from '../../rules/text.js';
import { statAt } from '../../system/files.js';
import { realPath } from '../../system/paths.js';
import { printJsonOrText, say } from '../../system/terminal.js';
import {
  displayPath,
  type MemoryFlags,
  memoryCommand,
  memoryLocationOf,
  problemLine,
  requireMemory,
} from './location.js';

async function readNamed(names: string[]): Promise<EntryFile[]> {
  const paths: string[] = [];
  for (const path of names.map(realPath)) {
    const isFolder = (await statAt(path))?.isDirectory();
    paths.push(...(isFolder ? await glob('**/*.md', { cwd: path, absolute: true }) : [path]));
  }
  const files: EntryFile[] = [];
  for (const path of new Set(paths)) {
    if (isEntryName(path)) files.push(await readEntry(path));
    else say(`${displayPath(path)} is no entry, and is passed over.`);
  }
  return files;
}

async function validate(names: string[], flags: MemoryFlags): Promise<void> {
  const location = await memoryLocationOf(flags);
  if (names.length === 0) await requireMemory(location);
  const others = [
    ...(await readCorpus(location.memoryDir)),
    ...(await readDrafts(location.memoryDir)),
  ];
  const files = names.length > 0 ? await readNamed(names) : others;

  const problems = files.flatMap((file) => problemsOf(file, { ...location, others }));
  const invalid = new Set(problems.map(({ file }) => file)).size;
  const summary = `${count(files.length, 'file')} checked, ${invalid === 0 ? 'all valid' : `${invalid} with problems`}.`;

  const text = [...problems.map(problemLine), summary].join('\n');
  printJsonOrText(flags.json, { valid: invalid === 0, checked: files.length, problems }, text);
  if (invalid > 0) process.exitCode = 2;
}

export function addValidate(memory: Command): void {
  const description =
    'List all that is wrong with entries and drafts. Exits with 2 if anything is.';
  memoryCommand(memory, 'validate', description, ['--memory-dir ../cht-agent/agent-memory'])
    .argument('[FILES...]', 'files or folders (default: the corpus and the drafts)')
    .action(validate);
}
