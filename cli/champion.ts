import { chmod } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { candidateFiles } from '../activities/evaluator/candidate.js';
import { BadInput, messageOf } from '../schemas/errors.js';
import { candidatePaths } from '../schemas/optimize/problem.js';
import { projectOf } from '../schemas/project.js';
import { statAt, writeAtomically } from '../system/files.js';
import { print, printJson } from '../system/terminal.js';
import {
  championLines,
  lineage,
  requireCandidate,
  requireChampion,
} from '../views/optimize/champion.js';
import { requireView, runCommand, type StateDirFlags, stateDirOf } from './input/state-dir.js';

type Files = Awaited<ReturnType<typeof candidateFiles>>;

/** One file goes to `destination`, unless that is a folder; several go below it. */
async function exportTo(destination: string, files: Files, oneFile: boolean): Promise<string[]> {
  const isFolder = destination.endsWith('/') || (await statAt(destination))?.isDirectory();
  const written: string[] = [];
  for (const { path, bytes, executable } of files) {
    const file = resolve(oneFile && !isFolder ? destination : join(destination, path));
    try {
      await writeAtomically(file, bytes);
      if (executable) await chmod(file, 0o755);
    } catch (error) {
      throw new BadInput(`cannot export to ${file}: ${messageOf(error)}`);
    }
    written.push(file);
  }
  return written;
}

async function champion(
  flags: StateDirFlags & { export?: string; candidate?: string },
): Promise<void> {
  const stateDir = await stateDirOf(flags);
  const view = requireChampion(await requireView(stateDir));
  const config = { ...view.config, state_dir: stateDir };
  const project = projectOf({ config, target: { root: config.target_repo, subfolder: '' } });

  const shown =
    flags.candidate === undefined ? view.champion : requireCandidate(view, flags.candidate);
  const files = await candidateFiles(project, shown.commit);
  const oneFile =
    files.length === 1 && candidatePaths(config.problem).includes(files[0]?.path ?? '');
  const exported = flags.export === undefined ? [] : await exportTo(flags.export, files, oneFile);

  const paths = files.map(({ path }) => path);
  if (flags.json) {
    const scores = { ...shown, baseline_score: view.baseline?.score };
    printJson({ ...scores, files: paths, lineage: lineage(view, shown), exported });
  } else {
    const last =
      exported.length > 0
        ? `Wrote ${exported.join(', ')}`
        : `Files: ${paths.join(', ')}; get them with --export`;
    print([...championLines(view, shown), last].join('\n'));
  }
}

export function register(command: Command): void {
  const description = "Show an optimize run's best candidate, and where it came from.";
  runCommand(command, description, 'cih champion --export best.py')
    .option(
      '--export <path>',
      'write its exact bytes to this file, or its several files to this folder',
    )
    .option('--candidate <id>', 'another correct candidate, by the start of its id in cih ledger')
    .option('--json', 'print it as JSON')
    .action(champion);
}
