import { writeFile } from 'node:fs/promises';
import { delimiter, join, relative } from 'node:path';
import { shellWord } from '../../rules/text.js';
import type { AgentCall } from '../../schemas/call.js';
import { projectOf } from '../../schemas/project.js';
import { realPath } from '../../system/paths.js';
import { type SuiteOverview, suiteOverview } from '../gate/overview.js';
import { jobFor } from '../jobs.js';
import type { Environment } from '../process/environment.js';
import type { Scope } from '../process/scope.js';
import { redactorFor } from '../sandbox/redact.js';
import type { AgentRequest } from './adapter.js';

/** The runs of a slow suite for which a call gets extra time. */
const SUITE_RUNS = 4;

/** What an agent needs to run the project's commands in its workspace as the gate does. */
export interface ProjectTools {
  env: Environment;
  /** Put before a command, it sets `env` in any agent's shell. Empty if there is nothing to set. */
  commandPrefix: string;
  /** Null if there is no suite, or it cannot run. */
  failing: SuiteOverview['failing'] | null;
  /** Added to the call's time limits. */
  extraSeconds: number;
}

export async function provideTools(
  { run, workspace }: AgentCall,
  { root, cwd }: AgentRequest['workspace'],
  scope: Scope,
): Promise<ProjectTools> {
  const project = projectOf(run);
  const suite = run.testCommand ? await suiteOverview(project, workspace.base, scope) : null;

  const env: Environment = {};
  for (const [name, value] of Object.entries(suite?.env ?? {})) {
    env[name] = suite ? value.replaceAll(suite.root, () => realPath(root)) : value;
  }
  const programs = jobFor(run.config).programFolders?.({ project, root, cwd });
  if (programs?.length) env.PATH = [...programs, env.PATH ?? process.env.PATH].join(delimiter);

  // In the throwaway `.git`, the file is no part of a change, and has the same name for every call.
  const file = join(root, '.git', 'cih-env');
  const lines = Object.entries(env).map(([name, value]) => `export ${name}=${shellWord(value)}\n`);
  await writeFile(file, lines.join(''));

  const wholeMinutes = 60 * Math.floor((suite?.seconds ?? 0) / 60);
  return {
    env,
    commandPrefix: lines.length > 0 ? `. ${relative(cwd, file)}; ` : '',
    failing: suite && redactorFor(project)(suite.failing),
    extraSeconds: Math.min(SUITE_RUNS * wholeMinutes, project.settings.test_timeout),
  };
}
