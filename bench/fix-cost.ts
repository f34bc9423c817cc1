// Times the gate on a fix, with the baseline cached and no sandbox, between two plain runs of the suite.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { judge } from '../activities/gate/judge.js';
import { CombinedSuite } from '../activities/gate/suites/combined.js';
import { ensureClone } from '../activities/git/index.js';
import { SuiteSettings } from '../schemas/suite.js';
import { check } from '../schemas/validate.js';
import { git } from './gate-oracle.js';

type Taken = { wall: number; cpu: number };

export function commit(repo: string, files: Record<string, string>): string {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(repo, path)), { recursive: true });
    writeFileSync(join(repo, path), text);
  }
  git(repo, 'add', '--', ...Object.keys(files));
  git(
    repo,
    '-c',
    'user.name=Bench',
    '-c',
    'user.email=bench@example.invalid',
    'commit',
    '-qm',
    '.',
  );
  return git(repo, 'rev-parse', 'HEAD');
}

/** Of this process and its children. Only Linux tells the children's, in hundredths of a second. */
function cpuSeconds(): number {
  if (process.platform !== 'linux') return Number.NaN;
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1)?.split(' ') ?? [];
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / 100;
}

export async function seconds(work: () => unknown): Promise<Taken> {
  const [wall, cpu] = [performance.now(), cpuSeconds()];
  await work();
  return { wall: (performance.now() - wall) / 1000, cpu: cpuSeconds() - cpu };
}

/** Prints both clocks, and says whether both are within `most` plain runs. */
export async function costOfFix(
  label: string,
  { repo, base, head, stateDir }: Record<'repo' | 'base' | 'head' | 'stateDir', string>,
  plain: (command: string) => Promise<Taken>,
  most: number,
): Promise<boolean> {
  const settings = check(SuiteSettings, { sandbox: 'off' });
  if (!settings.valid) throw new Error(settings.problems.join());
  const project = { stateDir, target: { root: repo, subfolder: '' }, settings: settings.value };
  const scope = { signal: new AbortController().signal, registry: join(stateDir, 'processes') };
  await ensureClone(project, [base, head], scope);
  const suite = await CombinedSuite.open(project, base, scope);
  await suite.baseline(base);

  const before = await plain(suite.command);
  const gate = await seconds(async () => {
    const result = await judge({ project, name: 'bench', base, head, proof: 'fix' }, scope);
    if (result.kind !== 'judged' || !result.verdict.proven) throw new Error(JSON.stringify(result));
  });
  const after = await plain(suite.command);

  const ratios = (['wall', 'cpu'] as const).map((clock) => {
    const ratio = gate[clock] / ((before[clock] + after[clock]) / 2);
    const [a, b, c] = [before, after, gate].map((taken) => taken[clock].toFixed(1));
    console.log(
      `${label}, ${clock}: plain runs ${a} s and ${b} s, the gate ${c} s: ${ratio.toFixed(2)} times (at most ${most})`,
    );
    return ratio;
  });
  return !ratios.some((ratio) => ratio > most);
}
