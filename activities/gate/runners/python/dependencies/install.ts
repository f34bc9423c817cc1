import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  addedIn,
  type Declarations,
  type Dependency,
  type Installation,
} from '../../../../../rules/gate/dependencies.js';
import { readOrEmpty } from '../../../../../system/files.js';
import { sha256 } from '../../../../../system/sha256.js';
import type { ProcessResult } from '../../../../process/run.js';
import { launch, outputTail } from '../../../launch.js';
import type { Installer, TestCheckout } from '../../runner.js';
import { type Interpreter, SUPPORT } from '../interpreter.js';
import { OTHER_MANIFESTS, planDrops } from './drops.js';
import { isManifest, readManifest, readSetupLists, withDependencies } from './manifests.js';
import { type Failure, runStep } from './pip.js';
import { isIgnored, planInstall } from './plan.js';
import { normalized } from './requirement.js';

const SETUP_SECONDS = 60;

const script = (name: string): string => join(SUPPORT, 'cih_gate', 'scripts', name);
const lastLine = ({ stdout }: ProcessResult): string => stdout.trim().split('\n').at(-1) ?? '';

async function readDeclared(
  python: Interpreter,
  file: string,
  text: string,
  checkout: TestCheckout,
): Promise<Dependency[]> {
  if (file !== 'setup.py') return readManifest(file, text);
  const lists = join(checkout.scratch, 'lists');
  const argv = [python.executable, '-B', script('setup_lists.py'), lists];
  const ran = await launch(checkout, { argv, timeoutSeconds: SETUP_SECONDS });
  const found = ran.exitCode === 0 && (await readFile(lists, 'utf8').catch(() => null));
  if (found) return readSetupLists(file, JSON.parse(found));

  // The hash makes an edit to such a file count as a change.
  const why = ran.stderr.trim().split('\n').at(-1) || 'it does not call setup()';
  const cause = `version ${sha256(text).slice(0, 7)} of the file, as it does not run here: ${why}`;
  return [{ file, group: '', name: '', kind: 'unsupported', text: cause }];
}

/** Makes an environment that sees the user's packages, and installs in it what they do not satisfy. */
async function install(
  python: Interpreter,
  declared: Declarations,
  folder: string,
  checkout: TestCheckout,
): Promise<Installation> {
  const run = (executable: string, command: string, input: unknown): Promise<ProcessResult> =>
    launch(checkout, {
      argv: [executable, '-B', script('overlay.py'), command, folder],
      input: JSON.stringify(input),
      cwd: checkout.scratch,
      env: { PYTHONPATH: '' },
      timeoutSeconds: checkout.project.settings.test_timeout,
      tailBytes: 1_000_000,
      writable: [folder],
    });
  const unavailable = (ran: ProcessResult): Failure => ({
    kind: 'unavailable',
    cause: outputTail(ran),
  });

  const users = new Set(
    python.installed.map((name) => normalized(name.split(/-|\.egg-info/)[0] ?? '')),
  );
  const steps = planInstall(declared, users);
  const created = await run(python.executable, 'create', { needsPip: steps.length > 0 });
  if (created.exitCode !== 0) return unavailable(created);

  let printed = '';
  for (const step of steps) {
    const result = await runStep(step, folder, checkout);
    if (typeof result !== 'string') return result;
    printed += result;
  }

  const others: Record<string, string> = {};
  for (const file of OTHER_MANIFESTS) others[file] = readOrEmpty(join(checkout.cwd, file));
  const { dropped, moved } = planDrops(declared, others);
  const kept = declared.after.filter(({ kind }) => kind !== 'pin').map(({ name }) => name);
  const finished = await run(join(folder, 'bin', 'python'), 'finish', {
    dropped,
    kept: [...kept, ...Object.keys(moved)],
  });
  if (finished.exitCode !== 0) return unavailable(finished);
  const found: { added: Record<string, string>; hidden: string[]; needed: Record<string, string> } =
    JSON.parse(lastLine(finished));

  const whyUnchecked = (entry: Dependency): string | null => {
    if (isIgnored(entry, printed)) return 'it is for another platform or Python';
    const isUnused = entry.kind === 'pin' && !users.has(entry.name) && !found.added[entry.name];
    return isUnused ? 'nothing here uses it' : null;
  };
  const unchecked = addedIn(declared).flatMap((entry) => {
    const why = whyUnchecked(entry);
    return why === null ? [] : { name: entry.name, why: `${entry.text}, as ${why}` };
  });
  for (const [name, by] of Object.entries({ ...moved, ...found.needed })) {
    unchecked.push({ name, why: `the removal of ${name}, as ${by} needs it too` });
  }
  const added = Object.entries(found.added).map(([name, version]) => `${name} ${version}`);
  return { kind: 'installed', added, hidden: found.hidden, unchecked };
}

export function pipInstaller(python: Interpreter): Installer {
  return {
    isManifest,
    withDependencies,
    read: (file, text, checkout) => readDeclared(python, file, text, checkout),
    install: (declared, folder, checkout) => install(python, declared, folder, checkout),
  };
}
