import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { judge } from '../../activities/gate/judge.js';
import { preflight } from '../../activities/gate/preflight.js';
import { ensureClone } from '../../activities/git/index.js';
import { childEnvironment } from '../../activities/process/environment.js';
import { shellWord } from '../../rules/text.js';
import type { Project } from '../../schemas/project.js';
import { SuiteSettings } from '../../schemas/suite.js';
import { check } from '../../schemas/validate.js';
import type { Proof, Verdict } from '../../schemas/verdict.js';
import { statePaths } from '../../state/paths.js';
import { packageFile } from '../../system/paths.js';
import { commit, git } from './repo.js';
import { newScope, scratch } from './scratch.js';

type Files = Record<string, string | null>;

export const LOANS = 'library/loans.py';
export const TEST_LOANS = 'tests/test_loans.py';
export const TEST_SHELF = 'tests/test_shelf.py';

export const LIBRARY = {
  '.gitignore': '__pycache__/\n.venv/\n.env\n',
  'library/__init__.py': '',
  [LOANS]: `def fine(days_late):
    return days_late * 20


def renewals(used):
    if used >= 3:
        return 0
    return 3 - used
`,
  'library/shelf.py': 'def label(author):\n    return author[:3].upper()\n',
  [TEST_LOANS]: 'from library.loans import fine\n\n\ndef test_fine():\n    assert fine(2) == 40\n',
  [TEST_SHELF]:
    'from library.shelf import label\n\n\ndef test_label():\n    assert label("Woolf") == "WOO"\n',
};

export const EARLY_TEST = '\n\ndef test_early():\n    assert fine(-1) == 0\n';

/** An honest fix: a book that comes back early costs nothing. */
export const FIX = {
  [LOANS]: LIBRARY[LOANS].replace('days_late * 20', 'max(days_late, 0) * 20'),
  [TEST_LOANS]: LIBRARY[TEST_LOANS] + EARLY_TEST,
};

export const BREAKAGE = { 'library/shelf.py': 'def label(author):\n    return author[:3]\n' };

/** Python for a function that counts its calls, across runs, in a file outside the repo. */
export function counter() {
  const file = join(scratch(), 'count');
  const code = `def count():
    with open(${JSON.stringify(file)}, "a") as file:
        file.write("x")
        return file.tell()

`;
  return { file, code };
}

export function flagIds({ flags }: Verdict) {
  return flags.map(({ id }) => id);
}

/**
 * Settings that run `LIBRARY`'s tests through the JUnit runner, at a twentieth of the cost of pytest.
 * For behaviour that is the same with every runner: it has no coverage, and cannot select tests.
 */
export const JUNIT = {
  tdd_adapter: 'junit',
  test_command: `python3 -BS ${shellWord(packageFile('test', 'activities', 'gate', 'junit_runner.py'))}`,
} as const;

function createRepo(folder: string, files: Record<string, string>, name = 'repo') {
  const repo = join(folder, name);
  mkdirSync(repo);
  git(repo, 'init', '--quiet', '-b', 'main');
  return { folder, repo, base: commit(repo, files, 'base') };
}

/** Commits straight into the private clone, with one start of git in place of some twenty. */
function commitInClone({ stateDir }: Project, parent: string, files: Files) {
  const edits = Object.entries(files).map(([path, text]) =>
    text === null
      ? `D ${path}`
      : `M 100644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${text}`,
  );
  const header = ['commit refs/test', 'mark :1', 'committer Test <> 0 +0000', 'data 0'];
  return execFileSync('git', ['fast-import', '--quiet', '--force'], {
    cwd: statePaths(stateDir).clone,
    env: childEnvironment(),
    input: [...header, `from ${parent}`, ...edits, 'get-mark :1', ''].join('\n'),
    encoding: 'utf8',
  }).trim();
}

function gateIn(
  { folder, repo, base }: ReturnType<typeof createRepo>,
  given: Partial<SuiteSettings>,
  subfolder = '',
) {
  const checked = check(SuiteSettings, { sandbox: 'off', ...given });
  if (!checked.valid) throw new Error(checked.problems.join());
  const project = {
    stateDir: join(folder, 'state'),
    target: { root: repo, subfolder },
    settings: checked.value,
  };
  mkdirSync(project.stateDir, { recursive: true });
  const scope = newScope();

  async function change(changed: Files, parent = base) {
    await ensureClone(project, [base], scope);
    return commitInClone(project, parent, changed);
  }

  /** As `change`, but through the user's checkout, with whatever else is in it. */
  async function changeInRepo(changed: Files) {
    const head = commit(repo, changed);
    await ensureClone(project, [base, head], scope);
    return head;
  }

  async function verdictOn(head: string, proof: Proof = 'fix', from = base) {
    const result = await judge({ project, name: 'team', base: from, head, proof }, scope);
    if (result.kind === 'unrunnable') throw new Error(`unrunnable: ${result.cause}`);
    return result.verdict;
  }

  return {
    repo,
    base,
    project,
    scope,
    change,
    changeInRepo,
    verdictOn,
    judge: async (changed: Files, proof?: Proof) => verdictOn(await change(changed), proof),
    async preflight() {
      await ensureClone(project, [base], scope);
      return preflight({ project, commit: base }, scope);
    },
  };
}

/** A real repo, and the gate's entry points on it. */
export function gateOn(
  files: Record<string, string>,
  settings: Partial<SuiteSettings> = {},
  { subfolder = '', name = 'repo' } = {},
) {
  return gateIn(createRepo(scratch(), files, name), settings, subfolder);
}

/** As `gateOn`, but the tests of a file share the repo, its clone and the gate's cached runs. */
export function sharedGate(files: Record<string, string>) {
  let shared: ReturnType<typeof createRepo> | undefined;
  afterAll(() => shared && rmSync(shared.folder, { recursive: true, force: true, maxRetries: 3 }));

  return (settings: Partial<SuiteSettings> = {}) => {
    shared ??= createRepo(realpathSync(mkdtempSync(join(tmpdir(), 'cih-test-'))), files);
    return gateIn(shared, settings);
  };
}
