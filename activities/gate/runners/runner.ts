import type { Mutant } from '../../../rules/gate/analysis.js';
import type { Declarations, Dependency, Installation } from '../../../rules/gate/dependencies.js';
import type { ListedMutant } from '../../../rules/gate/mutants.js';
import type { Outcomes, Watch } from '../../../rules/gate/outcomes.js';
import type { FunctionName, Recording, Trial } from '../../../rules/gate/replay/calls.js';
import type { CallOutcome } from '../../../rules/gate/replay/compare.js';
import type { Project } from '../../../schemas/project.js';
import type { SuiteSettings } from '../../../schemas/suite.js';
import type { Environment } from '../../process/environment.js';
import type { Scope } from '../../process/scope.js';

/** A checkout to run in. Start its processes with `launch`, and no other way. */
export interface TestCheckout {
  project: Project;
  /** The top of the worktree. Paths in requests and results are relative to it. */
  root: string;
  /** The suite's folder. */
  cwd: string;
  /** Empty at the start and removed afterwards: the one other place that a process may write to. */
  scratch: string;
  slot: number;
  /** The folder that the `installer` filled for this commit, if it needs other packages than the user has. */
  packages?: string;
  scope: Scope;
  /** The files that cih itself has written over, which are no output of the suite. */
  edited?: string[];
  /** Set by `launch` when something other than cih kills one of the checkout's processes. */
  killedFromOutside?: boolean;
}

/** The project's own tools, as found from one worktree. */
export interface Toolchain {
  /** The shell command that runs the suite, as people and agents are told it. */
  command: string;
  /** Another runner's, if the installed tools call for that one. */
  runner?: Runner['name'];
  /** Changes when the installed tools do, and is the same in every worktree. Keys the cache. */
  fingerprint: string;
  /** Added to the environment of the user's check and benchmark commands. */
  env?: Environment;
  warnings?: string[];
  /** Further test commands in the package's script, which `run` leaves out. */
  notRun?: string[];
  installer?: Installer;
  replayer?: Replayer;
  /** Goes to the end whatever fails, and reports every test that it reached. */
  run(request: SuiteRequest, checkout: TestCheckout): Promise<SuiteResult>;
  /** It honours `watch`. */
  givesCoverage?: boolean;
  /** Loads each of these files alone. Gives the reason for each one that does not load. */
  loadErrors?(paths: string[], checkout: TestCheckout): Promise<Record<string, string>>;
  /** Lists faults for these lines. A runner that has this also honours `mutant` and `screen`. */
  mutants?(lines: Record<string, number[]>, checkout: TestCheckout): Promise<ListedMutant[]>;
}

/** The least that must run. A runner that cannot select so finely runs more. */
export interface Selection {
  /** Test files that exist in the tree; empty if the runner did not tell the tests' files. */
  files: string[];
  /** Only these tests of those files; null for all. One that does not exist is no error. */
  ids: string[] | null;
}

export interface SuiteRequest {
  /** Null for the whole suite. */
  only: Selection | null;
  timeoutSeconds: number;
  /** A test that takes longer has hung, for a runner that can tell tests apart as they run. */
  hangSeconds: number;
  /** Tests that have hung before, and the shorter time that they get. */
  hungBefore?: { ids: string[]; seconds: number };
  watch?: Watch;
  /** Report the watched `statements` too, and save the cost of naming the tests that ran each. */
  survey?: boolean;
  mutant?: Mutant;
  /** Mutants to try in this one run, each on some of the selected tests. */
  screen?: { mutant: Mutant; ids: string[] }[];
  /** The `screen`'s mutants are in code that runs at import. */
  beforeImport?: boolean;
  /** Tests that time a benchmark may run it only once. */
  untimed?: boolean;
  /** Run these tests a second time, if the runner can do so without starting again. */
  repeat?: 'failed' | 'all';
  /** Runs with the same seed iterate over their sets in the same order. */
  hashSeed?: number;
}

export type SuiteResult =
  /** Also when tests fail, when files do not compile, and when there are no tests. */
  | ({ kind: 'complete' } & Outcomes)
  /** The suite did not start or left no report. The cause ends with what it printed. */
  | { kind: 'error'; cause: string }
  /** The time ran out, and no single test could be blamed. */
  | { kind: 'timeout'; cause: string };

/** The files of a commit, with paths from the package's folder. */
export interface PackageView {
  /** From the target's folder. Absent or empty for that folder itself. */
  folder?: string;
  files: string[];
  read(path: string): Promise<string | null>;
  settings: SuiteSettings;
}

/** Globs match dot files, and are tried on paths from the top of the repo: start them with `**`. */
export interface Conventions {
  /** Files that are tests even if no run reports them. */
  tests: string[];
  /** Names of folders that hold only tests and their data, beside `test` and `tests`. */
  testFolders: string[];
  /** Files that decide which tests run and how. They always come from base. */
  settings: string[];
  /** Files in the runner's languages. */
  code: string[];
  /** A line of source that looks for a test run or the framework. Used if the file is not parsed. */
  framework: RegExp;
  /** A line of a test that asserts. Used if the file is not parsed. */
  assertion: RegExp;
  /** No test file can alter how the tests of another end, so a changed one can run alone. */
  isolatesFiles: boolean;
}

export interface Runner {
  name: NonNullable<SuiteSettings['tdd_adapter']>;
  /** As `PACKAGE_KINDS` names it. */
  language: string;
  conventions: Conventions;
  /** Whether this is the package's runner. A tool that `test_command` names decides it. */
  detects(view: PackageView): Promise<boolean>;
  /** Finds the tools, or throws `CannotRun` with the way to get them. Called once for each worktree. */
  locate(checkout: TestCheckout): Promise<Toolchain>;
}

/** How a language declares and installs packages. Files are named from the package's folder. */
export interface Installer {
  /** Suites that agree on this share one install. Files are then named from its folder. */
  workspace?: { folder: string; fingerprint: string };
  /**
   * `install` leaves whole node_modules folders, at their paths from the top of the repo. A worktree
   * gets a copy of those in place of the user's.
   */
  inWorktree?: boolean;
  isManifest(file: string): boolean;
  /** For a manifest that also holds runner settings: the old text, with the new dependencies. */
  withDependencies(file: string, old: string, changed: string): string;
  /** For such a manifest: what it offered to the package's users, and no longer does. */
  lostInterface?(file: string, old: string, changed: string): string[];
  /** The checkout holds that text, for a manifest that is a program. */
  read(file: string, text: string, checkout: TestCheckout): Promise<Dependency[]>;
  /**
   * Fills the empty `folder`, which a checkout then has as `packages`. The user's environment stands
   * for `before`, and is only read.
   */
  install(declared: Declarations, folder: string, checkout: TestCheckout): Promise<Installation>;
}

export interface RecordRequest {
  /** The calls to record are those of these functions, and of any that reads one of the constants. */
  functions: FunctionName[];
  constants: string[];
  /** The outermost call into these files is recorded too, if it leads to one of those. */
  sources: string[];
  run: { only: Selection } | { command: string };
}

/** How a language records calls and makes them again. Both are bounded in time, number and size. */
export interface Replayer {
  record(request: RecordRequest, checkout: TestCheckout): Promise<Recording>;
  /** In the order of the trials; one that was not reached has no outcome. */
  replay(trials: Trial[], seed: number, checkout: TestCheckout): Promise<CallOutcome[]>;
}
