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
import { digest } from '../test-checkout.js';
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

/** A lock file can have hundreds, and lists are cut short. */
export function pinsLast(entries: Dependency[]): Dependency[] {
  return entries.toSorted((a, b) => Number(a.kind === 'pin') - Number(b.kind === 'pin'));
}

function askedFor(declared: Declarations): string {
  const added = pinsLast(addedIn(declared)).filter(({ name, file }) => name !== file);
  return listSome(added.map(({ text }) => text)) || "the change's packages";
}

function cannotInstall(what: string, { cause }: { cause: string }): string {
  return `This machine cannot install ${what}, which says nothing against the change. Give the installer a registry that it can reach from the sandbox, or install that yourself.\n${indented(cause, 3000)}`;
}

/** Installs head's dependencies, and refuses a change whose requirements cannot be met. */
export async function installChange(suite: CombinedSuite, range: Range): Promise<DependencyChange> {
  const paths = (await changedFiles(suite.project, range.base, range.head)).map(({ path }) => path);
  const unread = paths.filter(
    (path) => isDependencies(path) && installersOf(suite, path).length === 0,
  );
  const parts: DependencyChange[] = [];
  const installs = new Map(suite.active.map((each) => [digest(each.environments.identity), each]));
  for (const each of installs.values()) {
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
  { environments, tools }: Suite,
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
  // Base may itself have requirements that the user's environment lacks.
  const onBase = (await environments.of(base)).installation;
  if (installation.kind === 'installed') {
    const { added: packages, hidden, unchecked } = installation;
    // The baseline may have run on head's packages, where what they break fails already.
    const lacksBaseline = onBase.kind === 'unavailable' && tools.installer?.inWorktree;
    const installed = [
      packages.length > 0 && `with ${listSome(packages, 10)}`,
      hidden.length > 0 && `without ${listSome(hidden, 10)}`,
    ];
    return {
      ...none,
      declared,
      installed: installed.filter(Boolean).join(' and '),
      unavailable: lacksBaseline ? cannotInstall("base's packages", onBase) : null,
      unsupported,
      unchecked: unchecked.filter(({ name }) => names.has(name)),
    };
  }

  const asked = askedFor(declared);
  if (installation.kind === 'unsatisfiable' && onBase.kind === 'installed') {
    throw refusal(
      `The new requirements cannot be satisfied: ${asked}.`,
      'Ask for versions that exist, and that agree with the other requirements and the lock file.',
      indented(installation.cause, 3000),
    );
  }
  const unavailable = cannotInstall(asked, installation);
  return { ...none, declared, unavailable, unsupported };
}

/** The lines of missing evidence. */
export function notInstalled({
  declared,
  unavailable,
  unsupported,
  unchecked,
}: DependencyChange): string[] {
  const asked = askedFor(declared);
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
