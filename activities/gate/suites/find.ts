// Applies the user's settings to the suites that are detected.
import { posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import { isUnder } from '../../../rules/gate/outcomes.js';
import { type SuiteEntry, suiteEntries } from '../../../rules/gate/suites/entries.js';
import { folderIn, isSamePackage, type SuitePlace } from '../../../rules/gate/suites/scope.js';
import { shellWord } from '../../../rules/text.js';
import type { Project } from '../../../schemas/project.js';
import { listFiles } from '../../git/index.js';
import { CannotRun } from '../cannot-run.js';
import { RUNNERS } from '../runners/index.js';
import { junitAdvice } from '../runners/junit/advice.js';
import { digest } from '../test-checkout.js';
import {
  detectAll,
  detectIn,
  type FoundSuites,
  fromTop,
  type LeftOutSuite,
  type SuiteSpec,
  specOf,
  type TargetTree,
  viewOf,
  withUses,
} from './detect.js';

async function unrecognised(tree: TargetTree, folder: string): Promise<CannotRun> {
  const where = posix.join(tree.project.target.root, fromTop(tree, folder));
  const advice = await junitAdvice(viewOf(tree, folder));
  const target = folder === '' ? '' : `\nGive --target-repo ${shellWord(where)} with it.`;
  return new CannotRun(
    `No test runner was recognised in ${where}; cih knows ${Object.keys(RUNNERS).join(', ')}. ${advice}${target}`,
  );
}

async function listed(
  tree: TargetTree,
  { text, folder, how }: SuiteEntry,
  detected: SuiteSpec[],
): Promise<SuiteSpec[]> {
  if (viewOf(tree, folder).files.length === 0)
    throw new CannotRun(`The suite "${text}" names a folder that the commit does not have.`);
  const named = Object.values(RUNNERS).find(({ name }) => name === how);
  if (named) return [specOf(tree, folder, named)];

  const here = detected.filter((spec) => spec.folder === fromTop(tree, folder));
  if (how === null && here.length > 0) return here;
  const spec = await detectIn(tree, folder, { command: how });
  if (!spec) throw await unrecognised(tree, folder);
  return [spec];
}

/** The suites that the settings ask for, and why that leaves out the others. */
async function chosen(
  tree: TargetTree,
  detected: SuiteSpec[],
): Promise<{ specs: SuiteSpec[]; why: string }> {
  const { tdd_adapter, test_command: command, suites = [] } = tree.project.settings;
  if (tdd_adapter !== null || command !== null) {
    const spec = tdd_adapter
      ? specOf(tree, '', RUNNERS[tdd_adapter], command)
      : await detectIn(tree, '', { command });
    const why = `${command ? 'test_command' : 'tdd_adapter'} names one suite alone`;
    return { specs: spec ? [spec] : [], why };
  }
  if (suites.length === 0) return { specs: detected, why: '' };
  const specs: SuiteSpec[] = [];
  for (const entry of suiteEntries(suites)) specs.push(...(await listed(tree, entry, detected)));
  return { specs, why: 'suites does not list them' };
}

function skippedAmong(tree: TargetTree, all: (SuiteSpec | LeftOutSuite)[]): SuitePlace[] {
  return suiteEntries(tree.project.settings.skip_suites).flatMap(({ text, folder, how }) => {
    const path = fromTop(tree, folder);
    const matches = all.filter((suite) =>
      how === null
        ? suite.folder === path || (folder !== '' && isUnder(suite.folder, path))
        : suite.folder === path && 'runner' in suite && suite.runner === how,
    );
    if (matches.length > 0) return matches;
    const names = [...new Set(all.map(({ name }) => name))].join(', ') || 'none';
    throw new CannotRun(`skip_suites has "${text}", which is no suite. The suites are: ${names}.`);
  });
}

async function find(tree: TargetTree): Promise<FoundSuites> {
  const detected = await detectAll(tree);
  const { specs: wanted, why } = await chosen(tree, detected.specs);
  if (wanted.length === 0) {
    const top = tree.project.target.subfolder;
    throw await unrecognised(tree, folderIn(top, detected.leftOut[0]?.folder ?? top));
  }

  const others = [...detected.specs.map((spec) => ({ ...spec, why })), ...detected.leftOut];
  const skipped = skippedAmong(tree, [...wanted, ...others]);
  const specs = wanted.filter((spec) => !skipped.includes(spec));
  if (specs.length === 0) throw new CannotRun('skip_suites leaves no suite to run.');

  // A command of unknown language is taken to run the first package in its folder.
  const running = specs.map(({ folder, language }) =>
    others.find((other) => isSamePackage(other, { folder, language: language ?? other.language })),
  );
  const leftOut = others
    .filter((other) => !running.includes(other))
    .map((other) =>
      skipped.includes(other) ? { ...other, why: 'skip_suites names them' } : other,
    );
  const isAsDetected = wanted === detected.specs && skipped.length === 0;
  const fallback = isAsDetected ? detected.fallback : undefined;
  return { specs: await withUses(tree, specs), leftOut, fallback };
}

const recent = new LRUCache<string, FoundSuites>({ max: 50 });

/** Nothing is run, so one suite may yet turn out to have the tests of another. */
export async function findSuites(project: Project, commit: string): Promise<FoundSuites> {
  const key = digest(project, commit);
  const found =
    recent.get(key) ?? (await find({ project, commit, files: await listFiles(project, commit) }));
  recent.set(key, found);
  return found;
}
