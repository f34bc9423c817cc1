import { mkdir, realpath } from 'node:fs/promises';
import { join, posix } from 'node:path';
import {
  addedIn,
  type Declarations,
  type Dependency,
  differences,
  type Installation,
} from '../../../rules/gate/dependencies.js';
import type { Project } from '../../../schemas/project.js';
import { withLock } from '../../../state/lock.js';
import { statePaths } from '../../../state/paths.js';
import { readDisposable, store } from '../../../system/files.js';
import { syncTree } from '../../../system/sync.js';
import { removeTree } from '../../git/folders.js';
import { pathOf } from '../../git/git.js';
import { fileAt, treeEntries } from '../../git/read.js';
import type { Scope } from '../../process/scope.js';
import { isUnrunnable } from '../cannot-run.js';
import type { Installer, TestCheckout, Toolchain } from '../runners/runner.js';
import { digest, gateLock, withSlotCheckout } from '../test-checkout.js';
import { noteLacking, type Reference, readReference } from './reference.js';

interface Environment {
  installation: Installation;
  /** Absent if the user's own environment serves, or has to. */
  folder?: string;
}

interface OpenSuite {
  project: Project;
  scope: Scope;
  spec: { folder: string };
  tools: Toolchain;
  enter(checkout: TestCheckout): TestCheckout;
  toolsAt(checkout: TestCheckout): Promise<Toolchain>;
}

const AS_THE_USERS: Environment = {
  installation: { kind: 'installed', added: [], hidden: [], unchecked: [] },
};

/**
 * Gives each commit the packages that its manifests ask for. Its methods wait for a slot, so do not
 * call them while holding one.
 */
export class Environments {
  private readonly byManifests = new Map<string, Promise<Environment>>();

  /** Outside a run, the user's environment is taken to be that of `openedAt`. */
  constructor(
    private readonly suite: OpenSuite,
    private readonly openedAt: string,
  ) {}

  /** The same for the suites that share an install. */
  get identity(): { folder: string; fingerprint: string } {
    const { tools, spec } = this.suite;
    return tools.installer?.workspace ?? { folder: spec.folder, fingerprint: tools.fingerprint };
  }

  /** The name that the installer knows a file by; null if it does not read that file. */
  manifestName(path: string): string | null {
    const file = posix.relative(`/${this.identity.folder}`, `/${path}`);
    return this.suite.tools.installer?.isManifest(file) ? file : null;
  }

  async declared(commit: string): Promise<Dependency[]> {
    const { project } = this.suite;
    const manifests = await this.manifestsOf(commit);
    if (manifests.length === 0) return [];
    const file = join(statePaths(project.stateDir).cache, 'gate', digest(this.identity, manifests));
    const stored = await readDisposable<Dependency[]>(file);
    if (stored) return stored;

    const declared = await this.withInstaller(commit, async (installer, checkout) => {
      const found: Dependency[] = [];
      for (const path of manifests.map(pathOf)) {
        const text = (await fileAt(project, commit, path)) ?? '';
        found.push(...(await installer.read(this.manifestName(path) ?? path, text, checkout)));
      }
      return found;
    });
    await store(file, declared);
    return declared;
  }

  async of(commit: string): Promise<Environment> {
    const key = digest(await this.manifestsOf(commit));
    const environment = this.byManifests.get(key) ?? this.prepare(commit, key);
    this.byManifests.set(key, environment);
    return environment;
  }

  /** What a checkout of the commit has as its `packages`. */
  async folderFor(commit: string): Promise<string | undefined> {
    try {
      return (await this.of(commit)).folder;
    } catch (error) {
      // The run that follows meets the same failure, and reports it.
      if (isUnrunnable(error)) return undefined;
      throw error;
    }
  }

  /** What a worktree of the commit gets its node_modules from. */
  async installsFor(commit: string): Promise<string[]> {
    const folder = this.suite.tools.installer?.inWorktree && (await this.folderFor(commit));
    return folder ? [folder] : [];
  }

  private async manifestsOf(commit: string): Promise<string[]> {
    if (!this.suite.tools.installer) return [];
    const entries = await treeEntries(this.suite.project, commit);
    return entries.filter((entry) => entry.startsWith('100') && this.manifestName(pathOf(entry)));
  }

  private withInstaller<T>(
    commit: string,
    work: (installer: Installer, checkout: TestCheckout) => Promise<T>,
  ): Promise<T> {
    const { suite } = this;
    return withSlotCheckout(suite.project, suite.scope, commit, async (checkout) =>
      work((await suite.toolsAt(suite.enter(checkout))).installer as Installer, checkout),
    );
  }

  /** Whether the user's packages may be those of either of two commits that ask for different ones. */
  private async isInDoubt({ commit, alternative }: Reference): Promise<boolean> {
    if (!alternative || !this.suite.tools.installer?.inWorktree) return false;
    if (digest(await this.manifestsOf(commit)) === digest(await this.manifestsOf(alternative)))
      return false;
    const [before, after] = [await this.declared(commit), await this.declared(alternative)];
    return differences({ before, after }).length > 0;
  }

  private async prepare(commit: string, manifests: string): Promise<Environment> {
    const reference: Reference = (await readReference(this.suite.project)) ?? {
      commit: this.openedAt,
      lacking: [],
    };
    if (await this.isInDoubt(reference)) {
      const before = await this.declared(reference.commit);
      return this.install(commit, { before, after: await this.declared(commit) });
    }
    const isSame = manifests === digest(await this.manifestsOf(reference.commit));
    if (isSame && reference.lacking.length === 0) return AS_THE_USERS;

    const assumed = await this.declared(reference.commit);
    const before = assumed.filter(({ text }) => !reference.lacking.includes(text));
    const declared = { before, after: await this.declared(commit) };
    return differences(declared).length === 0 ? AS_THE_USERS : this.install(commit, declared);
  }

  /** A failure is not stored, as the network may come back. */
  private async install(commit: string, declared: Declarations): Promise<Environment> {
    const { project, tools, scope } = this.suite;
    const key = digest(tools.installer?.workspace ?? tools.fingerprint, declared).slice(0, 16);
    const folder = join(statePaths(project.stateDir).packages, key);
    const record = `${folder}.installed`;

    const build = async (): Promise<Installation> => {
      const stored = await readDisposable<Installation>(record);
      if (stored) return stored;
      const result = await this.withInstaller(commit, async (installer, checkout) => {
        await removeTree(folder);
        await mkdir(folder, { recursive: true });
        return installer.install(declared, await realpath(folder), checkout);
      });
      if (result.kind !== 'installed') {
        await removeTree(folder);
        return result;
      }

      const lacking = result.added.length > 0 ? addedIn(declared).map(({ text }) => text) : [];
      await noteLacking(project, key, lacking);
      await syncTree(folder);
      await store(record, result);
      return result;
    };
    const installation = await withLock(gateLock(project, `packages-${key}`), build, scope.signal);
    const differs =
      installation.kind === 'installed' &&
      (tools.installer?.inWorktree || installation.added.length + installation.hidden.length > 0);
    return differs ? { installation, folder: await realpath(folder) } : { installation };
  }
}
