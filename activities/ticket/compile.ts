import { delimiter, join } from 'node:path';
import { newOutput } from '../../rules/gate/findings.js';
import { clip } from '../../rules/text.js';
import type { Project } from '../../schemas/project.js';
import type { CompileResult } from '../../schemas/ticket/results.js';
import { foldersUpFrom } from '../../system/paths.js';
import { plain } from '../../system/text.js';
import { CannotRun, unlessUnrunnable } from '../gate/cannot-run.js';
import { type Check, launchCheck } from '../gate/check.js';
import type { TestCheckout } from '../gate/runners/runner.js';
import { withSlotCheckout } from '../gate/test-checkout.js';
import { changedFiles } from '../git/index.js';
import type { Scope } from '../process/scope.js';
import { redactorFor } from '../sandbox/redact.js';
import { followPackages } from './packages.js';

export interface CompileInput {
  project: Project;
  /** Names the activity's claim. It runs in the gate's worktree for its slot. */
  name: string;
  commit: string;
  /** Without it, every error counts. */
  base?: string;
  command: string;
}

const ERROR = /error\b/i;
const ONLY_NEW =
  'It failed before your change too; leave those errors alone. The new ones are among these lines:';
const HEAD = 9000;
const TAIL = 2000;

/** A compiler's first errors cause the later ones, and its last lines sum up. */
function bounded(output: string): string {
  if (output.length <= HEAD + TAIL) return output;
  const omitted = output.length - HEAD - TAIL;
  return `${output.slice(0, HEAD)}\n[${omitted} characters left out]\n${output.slice(-TAIL)}`;
}

/** The project's own programs come first, as they do for a script of its package. */
export function programFolders({
  project,
  root,
  cwd,
}: Pick<TestCheckout, 'project' | 'root' | 'cwd'>): string[] {
  const installed = join(project.target.root, project.target.subfolder);
  return [
    ...foldersUpFrom(cwd, root).map((folder) => join(folder, 'node_modules', '.bin')),
    ...[cwd, installed].map((folder) => join(folder, '.venv', 'bin')),
  ];
}

/** What the command printed, or null if it passed. */
async function compile(checkout: TestCheckout, check: Check): Promise<string | null> {
  const PATH = [...programFolders(checkout), process.env.PATH].join(delimiter);
  const env = { PATH, NO_COLOR: '1', CI: 'true' };
  const { ending, exitCode, signal, stdout, stderr } = await launchCheck(checkout, check, env);
  if (ending === 'exited' && exitCode === 0) return null;

  const printed = redactorFor(checkout.project)(plain(`${stdout}\n${stderr}`));
  const output = printed.replaceAll(`${checkout.root}/`, '').trim();
  if (ending === 'timeout') {
    throw new CannotRun(
      `The compile command "${check.command}" did not end in ${checkout.project.settings.test_timeout} seconds; raise test_timeout, or give one that does not watch with cih resume --compile-command.`,
    );
  }
  if (exitCode === 126 || exitCode === 127) {
    throw new CannotRun(
      `The compile command "${check.command}" does not run in a fresh checkout; install the project's packages, or give another with cih resume --compile-command.\n${bounded(output)}`,
    );
  }
  return output || `It printed nothing, and ended with ${signal ?? exitCode}.`;
}

/** Runs the command on a clean checkout, in the tests' sandbox. Only errors that the base lacks fail it. */
export function compileCheck(
  { project, commit, base, command }: CompileInput,
  scope: Scope,
): Promise<CompileResult> {
  const errorsAt = (at: string) =>
    withSlotCheckout(project, scope, at, (checkout) =>
      compile(checkout, { command, base: base ?? commit }),
    );

  return unlessUnrunnable(async (): Promise<CompileResult> => {
    await followPackages(project, scope);
    const after = await errorsAt(commit);
    if (after === null) return { kind: 'passed' };
    const before = base === undefined ? null : await errorsAt(base);
    if (base === undefined || before === null) return { kind: 'failed', errors: bounded(after) };

    const changed = await changedFiles(project, base, commit);
    const { findings, mentions } = newOutput(before, after, changed);
    // Some errors name a file and no line, as a linker's or a bundler's do.
    const fresh = findings.length > 0 ? findings : mentions.filter((line) => ERROR.test(line));
    if (fresh.length === 0) return { kind: 'passed', oldErrors: clip(after, 1000) };
    return { kind: 'failed', errors: `${ONLY_NEW}\n${bounded(fresh.join('\n'))}` };
  });
}
