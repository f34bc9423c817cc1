import { cpSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Value } from '@sinclair/typebox/value';
import { afterAll } from 'vitest';
import { checkout, ensureClone, inspectTarget, snapshot } from '../../../activities/git/index.js';
import type { Project } from '../../../schemas/project.js';
import { SuiteSettings } from '../../../schemas/suite.js';
import { statePaths } from '../../../state/paths.js';
import { newScope, scratch, writeFiles } from '../../support/scratch.js';

function projectOn(target: Project['target'], base: string, settings: Partial<SuiteSettings>) {
  const project: Project = {
    stateDir: `${scratch()}/state dir`,
    target,
    settings: { ...(Value.Default(SuiteSettings, {}) as SuiteSettings), ...settings },
  };
  const scope = newScope();
  const open = async (commit = base, name = 'team') =>
    (await checkout(project, name, commit, scope)).root;
  const change = async (files: Record<string, string | null>, on = base) => {
    writeFiles(await open(on), files);
    return snapshot(project, 'team', on);
  };
  const { clone } = statePaths(project.stateDir);
  return { project, repo: target.root, clone, base, scope, open, change };
}

/** A project on this repo, with its private clone made. */
export async function cloned(repo: string, settings: Partial<SuiteSettings> = {}) {
  const { target, head } = await inspectTarget(repo);
  const made = projectOn(target, head, settings);
  await ensureClone(made.project, [head], made.scope);
  return made;
}

/** Builds a repo and its clone once, and gives each caller its own copy of both. */
export function copiesOf<T extends Awaited<ReturnType<typeof cloned>>>(build: () => Promise<T>) {
  let template: { folder: string; built: T } | undefined;
  afterAll(() => template && rmSync(template.folder, { recursive: true }));

  return async (settings: Partial<SuiteSettings> = {}): Promise<T> => {
    if (!template) {
      const built = await build();
      template = { built, folder: realpathSync(mkdtempSync(join(tmpdir(), 'cih-test-'))) };
      cpSync(built.repo, join(template.folder, 'repo'), { recursive: true });
      cpSync(built.clone, join(template.folder, 'clone'), { recursive: true });
    }
    const { folder, built } = template;
    const target = { ...built.project.target, root: join(scratch(), 'repo') };
    const copy = projectOn(target, built.base, settings);
    cpSync(join(folder, 'repo'), copy.repo, { recursive: true });
    cpSync(join(folder, 'clone'), copy.clone, { recursive: true });
    return { ...built, ...copy };
  };
}
