import {
  addedIn,
  type Declarations,
  type Dependency,
  differences,
  groupOf,
} from '../../../rules/gate/dependencies.js';
import { indented } from '../../../rules/gate/format.js';
import { isDependencies } from '../../../rules/gate/paths.js';
import { Refused, refusal } from '../../../rules/gate/refusals.js';
import { listSome } from '../../../rules/text.js';
import { changedFiles } from '../../git/index.js';
import { CannotRun, isUnrunnable } from '../cannot-run.js';
import type { Suite } from '../suite.js';
import type { CombinedSuite } from '../suites/combined.js';
import { installersOf, type Range } from './settings.js';

/** What came of installing the dependencies that a change declares. */
export interface DependencyChange {
  declared: Declarations;
  /** How the environment differs from the user's; empty if it does not. */
  installed: string;
  /** Why this machine could not install them. The tests then run on the user's environment. */
  unavailable: string | null;
  /** What cih has no installer for. */
  unsupported: string[];
  unchecked: { name: string; why: string }[];
}

export function describe(entry: Dependency): string {
  return `${groupOf(entry)}: ${entry.text}`;
}

/** Installs head's dependencies, and refuses a change whose requirements cannot be met. */
export async function installChange(suite: CombinedSuite, range: Range): Promise<DependencyChange> {
  const paths = (await changedFiles(suite.project, range.base, range.head)).map(({ path }) => path);
  const unread = paths.filter(
    (path) => isDependencies(path) && installersOf(suite, path).length === 0,
  );
  const parts: DependencyChange[] = [];
  for (const each of suite.active) {
    if (paths.some((path) => each.environments.manifestName(path)))
      parts.push(await installFor(each, range));
  }
  const distinct = (texts: (string | null)[]): string[] =>
    [...new Set(texts)].flatMap((text) => text || []);
  return {
    declared: {
      before: parts.flatMap(({ declared }) => declared.before),
      after: parts.flatMap(({ declared }) => declared.after),
    },
    installed: distinct(parts.map(({ installed }) => installed)).join('; '),
    unavailable: distinct(parts.map(({ unavailable }) => unavailable)).join('\n') || null,
    unsupported: distinct([...unread, ...parts.flatMap(({ unsupported }) => unsupported)]),
    unchecked: parts.flatMap(({ unchecked }) => unchecked),
  };
}

async function installFor(
  { environments }: Suite,
  { base, head }: Range,
): Promise<DependencyChange> {
  const none = {
    declared: { before: [], after: [] },
    installed: '',
    unavailable: null,
    unchecked: [],
  };
  const before = await environments.declared(base);
  const after = await environments.declared(head).catch((error: unknown) => {
    // Set-up fails with the change, which the first run of the suite will find and judge.
    if (isUnrunnable(error)) return before;
    throw error;
  });
  const declared = { before, after };
  const added = addedIn(declared);
  const invalid = added.filter(({ kind }) => kind === 'invalid').map(describe);
  if (invalid.length > 0) throw refusal('A manifest cannot be read.', ...invalid.slice(0, 10));

  const unsupported = added.filter(({ kind }) => kind === 'unsupported').map(describe);
  const names = new Set(differences(declared).map(({ name }) => name));
  if (names.size === 0) return { ...none, unsupported };

  const { installation } = await environments.of(head);
  if (installation.kind === 'installed') {
    const { added: packages, hidden, unchecked } = installation;
    const installed = [
      packages.length > 0 && `with ${listSome(packages, 10)}`,
      hidden.length > 0 && `without ${listSome(hidden, 10)}`,
    ];
    return {
      ...none,
      declared,
      installed: installed.filter(Boolean).join(' and '),
      unsupported,
      unchecked: unchecked.filter(({ name }) => names.has(name)),
    };
  }

  const asked = listSome(added.map(({ text }) => text));
  // Base may itself have requirements that the user's environment lacks.
  const failsOnBase = (await environments.of(base)).installation.kind !== 'installed';
  if (installation.kind === 'unsatisfiable' && !failsOnBase) {
    throw refusal(
      `The new requirements cannot be satisfied: ${asked}.`,
      'Ask for versions that exist, and that agree with the other requirements and the lock file.',
      indented(installation.cause, 3000),
    );
  }
  const unavailable = `This machine cannot install ${asked}, which says nothing against the change. Give the installer a registry that it can reach from the sandbox, or install that yourself.\n${indented(installation.cause, 3000)}`;
  return { ...none, declared, unavailable, unsupported };
}

/** The lines of missing evidence. */
export function notInstalled({
  declared,
  unavailable,
  unsupported,
  unchecked,
}: DependencyChange): string[] {
  const asked = listSome(addedIn(declared).map(({ text }) => text));
  return [
    ...(unavailable ? [`an install of ${asked}, which this machine cannot do`] : []),
    ...(unsupported.length > 0
      ? [`an install of what cih has no installer for: ${listSome(unsupported)}`]
      : []),
    ...(unchecked.length > 0 ? [`a test of ${listSome(unchecked.map(({ why }) => why))}`] : []),
  ];
}

/** Tests that fail without the packages that they need are no evidence against a change. */
export async function unlessUninstalled<T>(
  { unavailable }: DependencyChange,
  runTests: () => Promise<T>,
): Promise<T> {
  try {
    return await runTests();
  } catch (error) {
    if (!(error instanceof Refused) || !unavailable) throw error;
    throw new CannotRun(
      `${unavailable}\nThe tests fail without it:\n${indented(error.message, 3000)}`,
    );
  }
}
