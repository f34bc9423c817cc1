// Gives a runner coverage and mutants, by editing the source in the checkout before its tools build it.
// The next checkout restores the files.
import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Mutant } from '../../../rules/gate/analysis.js';
import type { ListedMutant } from '../../../rules/gate/mutants.js';
import type { Outcomes, Watch } from '../../../rules/gate/outcomes.js';
import { entryAt } from '../../../system/files.js';
import { probeLog } from '../launch.js';
import type { SuiteRequest, SuiteResult, TestCheckout, Toolchain } from '../runners/runner.js';
import { rewritten } from '../syntax/rewrite.js';
import { type Instrumented, instrument } from './instrument.js';
import { mutantsOf } from './mutants.js';
import { addHit, type Hits, probeResults, type TestsNamed } from './results.js';
import { sourceIn } from './source.js';

async function writeProbes(
  watch: Watch,
  checkout: TestCheckout,
): Promise<Map<string, Instrumented | null>> {
  const { root } = checkout;
  const files = new Map<string, Instrumented | null>();
  for (const [path, lines] of Object.entries(watch)) {
    const file = await sourceIn(root, path);
    const probed = file?.language.probing
      ? instrument(file, file.language.probing, lines, probeLog(checkout))
      : null;
    if (probed) await writeFile(join(root, path), probed.text);
    files.set(path, probed);
  }
  return files;
}

async function writeMutant({ path, index }: Mutant, root: string): Promise<void> {
  const file = await sourceIn(root, path);
  const mutant = file && mutantsOf(file)[index];
  if (mutant) await writeFile(join(root, path), rewritten(file, [mutant.edit]));
}

async function readHits(checkout: TestCheckout, testsNamed: TestsNamed): Promise<Hits> {
  const hits: Hits = new Map();
  const log = probeLog(checkout);
  if (!(await entryAt(log))?.isFile()) return hits;
  for await (const line of createInterface(createReadStream(log))) addHit(hits, line, testsNamed);
  return hits;
}

async function listMutants(
  lines: Record<string, number[]>,
  { root }: TestCheckout,
): Promise<ListedMutant[]> {
  const listed: ListedMutant[] = [];
  for (const [path, numbers] of Object.entries(lines)) {
    const file = await sourceIn(root, path);
    for (const { edit, ...mutant } of file ? mutantsOf(file) : [])
      if (numbers.includes(mutant.line)) listed.push(mutant);
  }
  return listed;
}

export function withProbes(
  tools: Toolchain,
  testsNamedIn: (run: Outcomes, checkout: TestCheckout) => TestsNamed,
): Toolchain {
  async function run(request: SuiteRequest, checkout: TestCheckout): Promise<SuiteResult> {
    // Each mutant needs a build of its own, so the search tries them one by one.
    if (request.screen) return { kind: 'complete', tests: [], loadFailures: [], testFiles: [] };
    if (request.mutant) await writeMutant(request.mutant, checkout.root);
    const files = await writeProbes(request.watch ?? {}, checkout);
    checkout.edited = [...files.keys()];

    const result = await tools.run(request, checkout);
    if (result.kind !== 'complete' || !request.watch) return result;
    const hits = await readHits(checkout, testsNamedIn(result, checkout));
    // A file that the tools leave out has not run, though its declarations would count as loaded.
    const leftOut = result.unwatched ?? [];
    for (const { path } of leftOut) files.delete(path);
    const probed = probeResults(files, hits, result);
    return { ...result, ...probed, unwatched: [...leftOut, ...probed.unwatched] };
  }
  return { ...tools, run, givesCoverage: true, mutants: listMutants };
}
