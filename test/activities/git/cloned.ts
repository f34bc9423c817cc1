import { Value } from '@sinclair/typebox/value';
import { checkout, ensureClone, inspectTarget, snapshot } from '../../../activities/git/index.js';
import type { Project } from '../../../schemas/project.js';
import { SuiteSettings } from '../../../schemas/suite.js';
import { newScope, scratch, writeFiles } from '../../support/scratch.js';

/** A project on this repo, with its private clone made. */
export async function cloned(repo: string, settings: Partial<SuiteSettings> = {}) {
  const { target, head: base } = await inspectTarget(repo);
  const project: Project = {
    stateDir: `${scratch()}/state dir`,
    target,
    settings: { ...(Value.Default(SuiteSettings, {}) as SuiteSettings), ...settings },
  };
  const scope = newScope();
  await ensureClone(project, [base], scope);

  const open = async (commit = base, name = 'team') =>
    (await checkout(project, name, commit, scope)).root;
  const change = async (files: Record<string, string | null>, on = base) => {
    writeFiles(await open(on), files);
    return snapshot(project, 'team', on);
  };
  return { project, base, scope, open, change };
}
