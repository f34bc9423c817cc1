import { delimiter, join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { statePaths } from '../../state/paths.js';
import { childEnvironment, type Environment } from '../process/environment.js';
import { heldOutRules } from './held-out.js';
import { allow, type Rule } from './rules.js';
import { userRules } from './user-paths.js';

/** Who runs, where, and what more it needs. */
export interface Confinement {
  /** Only an agent's own process gets model keys. */
  who: 'agent' | 'tests' | 'set-up';
  /** Absent before there is a run, as in the preflight of an agent. */
  place?: { project: Project; root: string; writable: boolean };
  rules?: Rule[];
}

function workspaceRules({ who, place }: Confinement, env: Environment): Rule[] {
  if (!place) return [];
  const { project, root, writable } = place;
  const { clone, packages } = statePaths(project.stateDir);

  return [
    ...(project.heldOut ? heldOutRules(project, env) : allow('read', [project.target.root])),
    ...allow('hidden', [project.stateDir]),
    ...allow('read', [join(clone, 'objects'), join(clone, 'lfs'), packages]),
    ...allow(writable ? 'write' : 'read', [root]),
    // Set-up may install git hooks; the `.git` that it changes is replaced afterwards.
    ...(who === 'set-up' ? [] : allow('read', [join(root, '.git')])),
    // Even `git diff` must write the LFS filter's files.
    ...allow('private', [join(root, '.git', 'lfs')]),
  ];
}

export function layoutFor(confinement: Confinement, program = ''): Rule[] {
  const env = childEnvironment();
  const { who, place, rules = [] } = confinement;
  const programs = (env.PATH ?? '').split(delimiter);

  return [
    ...userRules(env, {
      agent: who === 'agent' ? program : undefined,
      target: place?.project.target.root,
      stateDir: place?.project.stateDir,
    }),
    // Version managers such as fnm put links to their programs among the user's sockets.
    ...programs
      .filter((path) => /^\/run\/user\/\d+\/./.test(path))
      .map((path): Rule => ({ path, access: 'read' })),
    ...workspaceRules(confinement, env),
    ...rules,
  ];
}
